extends "res://tests/studio.gd"
## Merged props look as they do alone, in far fewer draw calls.

const ON_EVERY_RENDERER = ["test_a_batch_looks_*"]
const KINDS = ["cottage", "well", "wagon", "barrel", "crate", "table", "bench", "shed"]


func town(parent):
	for index in KINDS.size():
		var piece = with(StrewnPiece3D.new(), {recipe = prop(KINDS[index]), name = KINDS[index]})
		piece.position = Vector3(index % 4 * 9.0 - 13.0, 0.0, (index >> 2) * 10.0 - 5.0)
		piece.rotation.y = index
		parent.add_child(piece)
	var line = curve_through([Vector3(-15, 0, 11), Vector3(15, 0, 11)])
	parent.add_child(with(StrewnFence3D.new(), {curve = line, follow_ground = false}))
	add_child(parent)
	camera.look_at_from_position(Vector3(0, 16, 20), Vector3.ZERO)
	return parent


func view_of(root):
	await frames(2)
	for node in root.get_children() + [root]:
		if node.has_method("is_built"):
			await built(node)
			await frames(1)
	var image = await picture()
	return {image = image, calls = draw_calls()}


func draw_calls():
	return get_viewport().get_render_info(
		Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
	)


## Stains fall elsewhere on a merged prop, so pixels are not compared by colour.
func mean_color(view):
	var total = Vector3.ZERO
	for y in view.image.get_height():
		for x in view.image.get_width():
			var color = view.image.get_pixel(x, y)
			total += Vector3.ZERO if is_backdrop(color) else Vector3(color.r, color.g, color.b)
	return total / covered(view.image)


func outline_gap(view, other):
	var gap = 0
	for y in view.image.get_height():
		for x in view.image.get_width():
			var pixels = [view.image.get_pixel(x, y), other.image.get_pixel(x, y)]
			gap += int(is_backdrop(pixels[0]) != is_backdrop(pixels[1]))
	return gap


func test_a_batch_looks_as_its_props_do_from_near_and_far():
	var views = []
	for root in [Node3D.new(), StrewnStaticBatch3D.new()]:
		town(root).get_node("shed").scale.x = -1.0
		camera.fov = 75.0
		views.append(await view_of(root))
		camera.position *= 20.0
		camera.fov = 4.0
		views.append(await view_of(root))
		root.free()
	for index in 2:
		var area = covered(views[index].image)
		check(area > 3000 and views[index].calls >= 8, "%d calls alone" % views[index].calls)
		equal(views[index + 2].calls, 1, "the merged draw calls")
		check(outline_gap(views[index], views[index + 2]) < area * 0.04, "the outline is the same")
		var colors = [mean_color(views[index]), mean_color(views[index + 2])]
		check(
			colors[0].distance_to(colors[1]) < colors[0].length() * 0.05, "colours: %s" % [colors]
		)


func test_a_batch_follows_what_happens_to_its_props():
	var edits = [
		func(root): root.get_node("cottage").position.z += 4.0,
		func(root): root.get_node("wagon").hide(),
		func(root): root.get_node("shed").free(),
		func(root): root.get_node("crate").recipe.piece = "tent",
		func(root): root.add_child(with(StrewnPiece3D.new(), {recipe = prop("obelisk")})),
		func(root): root.position.x += 5.0,
		func(root):
			remove_child(root)
			await frames(2)
			add_child(root),
	]
	var views = []
	for root in [Node3D.new(), StrewnStaticBatch3D.new()]:
		await view_of(town(root))
		for edit in edits:
			await edit.call(root)
			views.append(await view_of(root))
		root.free()
	for index in edits.size():
		var merged = views[index + edits.size()]
		var gap = outline_gap(views[index], merged)
		check(gap < covered(merged.image) * 0.03, "%d pixels differ after edit %d" % [gap, index])
		equal(merged.calls, 2, "the draw calls with the moved cottage, after edit %d" % index)


func test_props_that_move_together_or_on_a_body_leave_it_and_an_addition_unmerges_nothing():
	var batch = StrewnStaticBatch3D.new()
	var carriers = [Node3D.new(), AnimatableBody3D.new()]
	for carrier in carriers:
		for kind in ["tent", "cart"]:
			carrier.add_child(
				with(StrewnPiece3D.new(), {recipe = prop(kind, {seed = batch.get_child_count()})})
			)
		batch.add_child(carrier)
	town(batch)
	for piece in batch.find_children("*", "StrewnPiece3D", true, false):
		await built(piece)
	equal((await view_of(batch)).calls, 3, "the draw calls, with two props on a body")
	carriers[0].position.x = 3.0
	equal((await view_of(batch)).calls, 5, "and with two that have moved")
	batch.add_child(with(StrewnPiece3D.new(), {recipe = prop("obelisk")}))
	for _frame in 15:
		await RenderingServer.frame_post_draw
		check(draw_calls() <= 6, "%d draw calls while a prop is added" % draw_calls())
	equal((await view_of(batch)).calls, 5, "and once it is merged")


func test_walls_join_a_batch_until_their_tiles_change():
	var views = []
	for root in [Node3D.new(), StrewnStaticBatch3D.new()]:
		var walls = with(StrewnWalls3D.new(), {follow_ground = false})
		walls.add_walls(StrewnWalls3D.get_line(Vector2i(-7, -6), Vector2i(6, -6)), 0)
		walls.add_walls(StrewnWalls3D.get_line(Vector2i(6, -5), Vector2i(6, 3)), 0)
		root.add_child(walls)
		views.append(await view_of(town(root)))
		walls.add_walls(StrewnWalls3D.get_line(Vector2i(-7, 0), Vector2i(4, 0)), 0)
		views.append(await view_of(root))
		walls.hide()
		views.append(await view_of(root))
		root.free()
	check(outline_gap(views[0], views[1]) > 300, "the new wall shows")
	for index in 3:
		var merged = views[index + 3]
		var gap = outline_gap(views[index], merged)
		check(gap < covered(merged.image) * 0.02, "%d pixels differ in view %d" % [gap, index])
		equal(merged.calls == 1, index != 1, "whether view %d is one draw call" % index)
	check(views[4].calls < views[1].calls - 6, "the props stay merged")


func test_merged_props_stay_solid_and_ivy_stays_on_them():
	var found = []
	for root in [Node3D.new(), StrewnStaticBatch3D.new()]:
		await view_of(town(root))
		var growth = with(
			StrewnMeshScatter3D.new(), {rules = rules_of(StrewnStandIn.KIND_CLUTTER, 1.0)}
		)
		root.get_node("cottage").add_child(growth)
		await settle(growth)
		found.append(growth.get_stats().pieces)
		check(ray(Vector3(-13, 20, -5), Vector3(-13, 0.1, -5)), "a ray hits the cottage")
		root.free()
	check(found[0] > 20 and found[0] == found[1], "as much grows on them: %s" % [found])


func test_a_village_is_a_few_draw_calls_and_one_from_afar_with_its_windmill_apart():
	var terrain = ground(400.0)
	with(scatter_of(terrain, rules_of(StrewnStandIn.KIND_CLUTTER, 50.0)), {drawn = false})
	var village = with(StrewnSettlement3D.new(), {radius = 70.0, smoke = false})
	add_child(village)
	camera.look_at_from_position(Vector3(0, 90, 90), Vector3.ZERO)
	var near_view = await view_of(village)
	var props = village.get_props()
	var mills = props.filter(func(own): return own.piece == "windmill").size()
	check(props.size() > 60 and covered(near_view.image) > 1000, "it is there")
	check(near_view.calls <= 25 + mills, "%d draw calls" % near_view.calls)
	camera.position *= 5.0
	equal((await view_of(village)).calls, 1 + mills, "the draw calls from afar")


## How many vertices are in all the different meshes under `roots`.
func vertices_under(roots):
	var meshes = {}
	for root in roots:
		for node in root.find_children("*", "MeshInstance3D", true, false):
			if node.mesh:
				meshes[node.mesh] = node.mesh.surface_get_array_len(0)
	return meshes.values().reduce(func(sum, count): return sum + count, 0)


func test_a_batch_holds_its_squares_only_while_a_camera_is_near_and_is_never_missing():
	var batch = town(StrewnStaticBatch3D.new())
	var first = await view_of(batch)
	var held = vertices_under([batch])
	var signals = []
	batch.built.connect(func(): signals.append(true))
	camera.position *= 30.0
	await until(func(): return vertices_under([batch]) < held * 0.6, "the squares are freed")
	equal((await view_of(batch)).calls, 1, "the draw calls from afar")
	camera.position /= 30.0
	var coarse = await picture()
	check(covered(coarse) > covered(first.image) * 0.85, "the far mesh shows meanwhile")
	await until(func(): return vertices_under([batch]) == held, "the squares are back")
	var again = await view_of(batch)
	equal([again.calls, difference(again.image, first.image)], [1, 0], "the calls and the change")
	check(signals.is_empty(), "it is not built again")


func test_villages_share_their_props_meshes():
	with(scatter_of(ground(900.0), rules_of(StrewnStandIn.KIND_CLUTTER, 50.0)), {drawn = false})
	camera.position.y = 2000.0
	var held = []
	for index in 4:
		var village = with(StrewnSettlement3D.new(), {seed = index, smoke = false})
		village.position.x = index * 200.0 - 300.0
		add_child(village)
		await built(village)
		held.append(vertices_under(find_children("*", "StrewnPiece3D", true, false)))
	check(held[3] - held[2] < held[0] * 0.4, "the fourth adds far less than the first: %s" % [held])


func test_a_batch_notices_the_camera_among_a_thousand_props_that_poll():
	var batch = town(StrewnStaticBatch3D.new())
	await view_of(batch)
	var recipe = prop("barrel")
	get_viewport().disable_3d = true
	for _index in 1000:
		add_child(with(StrewnPiece3D.new(), {recipe = recipe, keep_scatter_out = false}))
	for piece in find_children("*", "StrewnPiece3D", false, false):
		await until(piece.is_built, "it is built")
	var held = vertices_under([batch])
	for _trip in 3:
		camera.position.y = 2000.0
		await frames(30)
		check(vertices_under([batch]) < held, "the squares are freed within 30 frames")
		camera.position.y = 18.0
		await until(func(): return vertices_under([batch]) == held, "the squares are back")
	get_viewport().disable_3d = false


func test_a_script_may_free_any_of_a_batchs_own_nodes():
	expect_error("Can't find visibility parent")
	for index in 3:
		var batch = town(StrewnStaticBatch3D.new())
		await view_of(batch)
		var root = batch.get_child(0, true)
		[root, root.get_child(0), root.get_child(1)][index].free()
		camera.position *= 30.0
		await frames(10)
		camera.position /= 30.0
		batch.get_node("shed").free()
		equal((await view_of(batch)).calls, 1, "the draw calls once it has merged again")
		batch.free()
