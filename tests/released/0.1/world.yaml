designs:
  cell: {components: [{open: [front]}]}
structures:
  - name: North Rig
    model: res://rig.tscn
    position: [400, 0, -90]
    interiors:
      - {name: Hangar 1, design: hangar, position: [0, 0, 16]}
      - {name: Hangar 2, design: hangar, position: [0, 0, -16], turn: [0, 180, 0]}
actors:
  - {name: Pilot, model: person, structure: North Rig, interior: Hangar 2, position: [-19, 0, -7]}
