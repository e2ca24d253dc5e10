extends "res://tests/studio.gd"
## Compares a model that is scattered with its scene as Godot draws it.


func _init():
	super()
	environment.ambient_light_energy = 0.3
	add_child(with(DirectionalLight3D.new(), {rotation = Vector3(-0.6, 0.9, 0.0)}))


func scattered(recipe):
	var scatter = lone(0)
	scatter.rules.layers[0].rules[0].variants = [recipe]
	return scatter


func plain(mesh, color, properties = {}):
	mesh.material = with(with(StandardMaterial3D.new(), {albedo_color = color}), properties)
	return mesh


func scene_of(children):
	var root = Node3D.new()
	for child in children:
		root.add_child(child)
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


func shaded(code):
	var shader = with(Shader.new(), {code = "shader_type spatial;\n" + code})
	return with(ShaderMaterial.new(), {shader = shader})


func check_as_godot_draws(title, children):
	var scene = scene_of(children)
	camera.look_at_from_position(Vector3(1.5, 2, 2.5), Vector3.ZERO)
	var node = scene.instantiate()
	add_child(node)
	await frames(2)
	var expected = await picture()
	node.free()
	var scatter = scattered(with(StrewnModel.new(), {source = scene}))
	scatter.global_position -= near(scatter, 1.0)[0].transform.origin
	var gap = difference(await settled_picture(scatter), expected)
	check(covered(expected) > 1000 and gap < 40, "%d pixels differ with %s" % [gap, title])
	scatter.free()
