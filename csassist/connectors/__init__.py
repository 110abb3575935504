"""Outside formats and services, turned into plain data. Nothing here touches the database."""
