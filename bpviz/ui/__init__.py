"""The Streamlit app: its pages, its routes and its launcher."""
