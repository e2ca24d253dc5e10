//! The Godot extension: thin nodes and resources.
