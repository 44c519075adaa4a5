"""What a sweep's jobs leave behind, and the summary made of it."""
