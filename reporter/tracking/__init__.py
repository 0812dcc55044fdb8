"""The only code that talks to MLflow. It is handed finished files and numbers."""
