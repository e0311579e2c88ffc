"""Tables: reading, editing and checking them."""
