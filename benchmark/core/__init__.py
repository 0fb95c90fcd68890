"""What every layer shares: messages, replies, grades, errors, redaction and the registry."""
