"""Running a lab's own R or Python analysis. Nothing here is used without --allow-scripts."""
