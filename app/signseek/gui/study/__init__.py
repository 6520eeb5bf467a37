"""Parts of the Study and Practise pages."""
