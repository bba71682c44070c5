"""SAMF-BiLSTM, for sentences and for documents."""
