"""What users type or paste: numbers, tables, sequences and sentences."""
