"""What a text judges, in which words and on which side, found by the bundled encoder with no list of terms."""
