"""One function for each job. The command line, the app and the integrations all call these."""
