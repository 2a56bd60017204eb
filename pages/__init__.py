"""All the Streamlit code: one script a page, and what they share."""
