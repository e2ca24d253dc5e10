@tool
extends StrewnScriptTerrain
## Ground whose answers a test sets.

var height = func(at): return at.x * 0.1
var calls = 0


func _sample_height(position):
	calls += 1
	return height.call(position)


func _sample_map(map, position):
	return float((position.x > 0.0) == (map == "east"))
