"""The networks of the papers that use no pretrained encoder."""
