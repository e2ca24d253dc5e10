extends "res://tests/studio.gd"
## Textures on the video card.

const ON_EVERY_RENDERER = ["*"]


## Uploads from two threads at once, after which Godot has two transfer queues.
func upload_on_threads():
	var threads = [Thread.new(), Thread.new()]
	for thread in threads:
		thread.start(func(): return range(4).map(func(_each): return texture(1024)))
	for thread in threads:
		thread.wait_to_finish()


func test_array_textures_can_be_freed_as_soon_as_they_are_made():
	get_viewport().disable_3d = true
	var terrain = ground(300.0)
	for turn in 24:
		upload_on_threads()
		var node = with(StrewnGrass3D.new(), {terrain = terrain})
		add_child(node)
		# In some turns it is freed between making its atlas and using it.
		for _frame in 1 + turn % 6:
			OS.delay_msec(10)
			await frames(1)
		node.free()
		await frames(4)
	get_viewport().disable_3d = false
	equal(covered(await picture()), 0, "the area that is left")


func test_the_textures_of_pieces_are_compressed():
	var stone = rock("boulder", {texture_size = 256}).build().materials[0]
	var pictures = [plant("fern"), prop("crate")].map(
		func(recipe): return recipe.build().materials[0].get_shader_parameter("picture")
	)
	equal(
		([stone.albedo_texture, stone.normal_texture] + pictures).map(
			func(own): return own.get_format()
		),
		[Image.FORMAT_DXT1, Image.FORMAT_RGTC_RG, Image.FORMAT_DXT5, Image.FORMAT_DXT1],
		"the formats"
	)


func test_replaced_rules_give_their_video_memory_back_with_no_further_edit():
	var used = func():
		return RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED)
	var scatter = scatter_of(ground(60.0), rules_of(0, 10.0))
	await settled_picture(scatter)
	var before = used.call()
	var rocks = range(4).map(func(own): return rock("boulder", {texture_size = 256, seed = own}))
	scatter.rules = rules_of(0, 10.0, {variants = rocks})
	rocks = null
	await settled_picture(scatter)
	var added = used.call() - before
	scatter.rules = rules_of(0, 10.0)
	await settled_picture(scatter)
	get_viewport().disable_3d = true
	await frames(70)
	get_viewport().disable_3d = false
	await picture()
	var left = used.call() - before
	print("  the rocks added %d bytes, and %d are left" % [added, left])
	check(added > 400000 and left < added / 10.0, "%d of %d bytes are left" % [left, added])
