@tool
extends EditorPlugin
## Runs a suite inside the editor.


func _enter_tree():
	add_child(preload("res://tests/runner.gd").new())
