"""What a report says: results arranged as a document."""
