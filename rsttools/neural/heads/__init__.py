"""What is predicted from an encoder's vectors."""
