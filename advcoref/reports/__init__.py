"""Everything that is drawn: tables in each markup, charts and pages."""
