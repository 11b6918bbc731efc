"""The proposers other than YinYang."""
