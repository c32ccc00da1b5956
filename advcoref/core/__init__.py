"""What every part uses: documents and edits, errors, files, settings, tables, plugins and run folders."""
