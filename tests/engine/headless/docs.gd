extends "res://tests/suite.gd"
## Runs each script and compiles each shader in the docs. Any error fails the suite.


## Each as its page and its text.
func snippets(language):
	var found = []
	for page in DirAccess.get_files_at("res://docs"):
		var blocks = FileAccess.get_file_as_string("res://docs/" + page).split("```%s\n" % language)
		for block in blocks.slice(1):
			found.append([page, block.get_slice("```", 0)])
	return found


func instance_of(source):
	var script = GDScript.new()
	script.source_code = source
	equal(script.reload(), OK, "compiling\n" + source)
	return script.new()


func run_whole(source):
	var object = instance_of(source.replace("class_name ", "# "))
	if object is StrewnScriptTerrain:
		var scatter = scatter_of(object, rules_of(StrewnStandIn.KIND_ROCK, 6.0))
		check(near(scatter, 20.0).size() > 0, "it is a terrain")
		return
	object.player = camera
	add_child(object)
	await settle(object.get_child(1))
	check(object.get_child(1).get_stats().pieces > 1000, "it scatters")
	object.free()


func run_lines(page, source):
	var body = source.indent("\t") + "\treturn true\n"
	var game = instance_of('extends "res://tests/doubles/reader.gd"\nfunc run():\n' + body)
	game.player = 1 if page == "walls.md" else camera
	game.scatter = scatter_of(ground(60.0), rules_of(StrewnStandIn.KIND_ROCK, 6.0), game)
	if "world." in source or "grass." in source:
		game.world = with(StrewnWorld3D.new(), {terrain = ground(60.0)})
		game.grass = StrewnGrass3D.new()
		game.world.add_child(game.grass)
		game.add_child(game.world)
	game.walls = StrewnWalls3D.new()
	game.add_child(game.walls)
	game.rooms = with(StrewnRooms3D.new(), {design = StrewnRoomDesign.from_name("well")})
	game.add_child(game.rooms)
	add_child(game)
	await built(game.rooms)
	equal(await game.run(), true, "the end of a snippet of " + page)
	await frames(3)
	game.free()


func test_each_script_runs():
	DirAccess.copy_absolute("res://example/hills.png", "res://heights.png")
	var elm = nested_tree()
	elm.take_over_path("res://trees/elm.glb")
	for snippet in snippets("gdscript"):
		if "\nextends " in "\n" + snippet[1]:
			await run_whole(snippet[1])
		else:
			await run_lines(snippet[0], snippet[1])


func test_each_shader_compiles():
	for snippet in snippets("glsl"):
		var head = "" if "shader_type" in snippet[1] else "shader_type spatial;\n"
		var shader = with(Shader.new(), {code = head + snippet[1] + "uniform float compiled;"})
		check(
			shader.get_shader_uniform_list().any(func(own): return own.name == "compiled"),
			snippet[0]
		)
