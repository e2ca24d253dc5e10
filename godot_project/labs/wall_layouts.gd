extends RefCounted
## The wall lab's layouts. A # is a wall, and a gate starts at each > or v and runs that way.

const ALL: Dictionary[String, String] = {
	"post": "#",
	"dead end": "####",
	"straight": "#########",
	"corner": "#####/#/#/#/#",
	"tee": "#######/   #/   #/   #",
	"cross": "   #/   #/   #/#######/   #/   #/   #",
	"steps": "###/  #/  ###/    #/    ###",
	"gate": "###>---###",
	"enclosure": "########/#      #/#      #/#      #/#      #/#      #/##>---##",
	"maze":
	(
		"##############/#     #      #/# ### # #### #/# #        # #/# # ###### # #/"
		+ "# # #    # # #/#   #      # #/### #### ### #/#      #     #/#####>---#####"
	),
	"fortress ring":
	(
		"###          ###/# ############ #/##            ##/ #            #/ #  ########  #/"
		+ " #  #      #  #/ v  #      #  v/ |  #      #  |/ |  #      #  |/ |  #      #  |/"
		+ " #  ##>---##  #/ #            #/##            ##/# ####>---#### #/###          ###"
	),
}


## Builds one round the tile `middle`, and gives its size.
static func build(walls: StrewnWalls3D, title: String, middle: Vector2i) -> Vector2i:
	var rows: PackedStringArray = ALL[title].split("/")
	var size: Vector2i = Vector2i(0, rows.size())
	for row: String in rows:
		size.x = maxi(size.x, row.length())
	for z: int in size.y:
		for x: int in rows[z].length():
			var tile: Vector2i = middle + Vector2i(x, z) - Vector2i(size * 0.5)
			if rows[z][x] == "#":
				walls.add_walls([tile])
			elif rows[z][x] in [">", "v"]:
				walls.add_gate(tile, rows[z][x] == "v")
	return size
