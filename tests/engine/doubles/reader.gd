extends Node3D
## The game of someone who pastes a snippet from the docs. It has what those take for granted.

var barrel = StrewnProp.new()
var cart = StrewnProp.new()
var cliff = Vector2i(5, 5)
var foot = Vector3.ZERO
var from = Vector2i(1, 1)
var grass: StrewnGrass3D
var height = 1.8
var hit = {position = Vector3.ZERO}
var mines = [Vector2i(20, 70), Vector2i(75, 25)]
var motion = Vector3.RIGHT
var navigation_mesh = NavigationMesh.new()
var player
var point = Vector3.UP
var point_under_the_mouse = Vector3(20, 0, 5)
var radius = 0.4
var recipe = StrewnProp.new()
var rect = Rect2(0, 0, 20, 20)
var rooms: StrewnRooms3D
var round_starts_mines_bridges_and_ramps = PackedByteArray()
var ruined_arch = StrewnProp.new()
var rule = StrewnRule.new()
var scatter: StrewnScatter3D
var starts = [Vector2i(5, 5), Vector2i(90, 90)]
var tile_rect = rect
var to = Vector2i(40, 9)
var walls: StrewnWalls3D
var water_and_cliffs = PackedByteArray()
var world: StrewnWorld3D
var your_ground_faces = PlaneMesh.new().get_faces()


func add_berries(_id, _place):
	pass


func free_berries(_id):
	pass
