"""The pages' HTML, CSS and JavaScript. Installed as `reporter.templates`."""
