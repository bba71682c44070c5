"""Work on an XLSX file's own XML, so that whatever baobian does not understand stays as it was."""
