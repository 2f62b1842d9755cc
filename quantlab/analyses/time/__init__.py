"""A share over time: its trend, a smooth curve, and alarms that can be watched every day."""
