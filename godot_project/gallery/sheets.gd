extends RefCounted
## What the contact sheets of every kit share.

const Studio: GDScript = preload("studio.gd")

var _studio: Studio
var _seed: int


func _init(studio: Studio, first_seed: int) -> void:
	_studio = studio
	_seed = first_seed


func _node(piece: StrewnPiece, level: int = 0) -> MeshInstance3D:
	var instance: MeshInstance3D = MeshInstance3D.new()
	instance.mesh = piece.meshes[level]
	return instance


## The names in order, or for a blind check in an order that is printed and not shown.
func _ordered(names: PackedStringArray, labelled: bool) -> Array:
	var ordered: Array = Array(names)
	if not labelled:
		seed(_seed)
		ordered.shuffle()
		print("In order: ", ", ".join(ordered))
	return ordered
