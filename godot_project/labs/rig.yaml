# Two hangars on one structure. Its model is the lab's own business: here it is a design too.
structures:
  - name: North Rig
    model: res://labs/rig.json
    position: [0, 0.05, 0]
    interiors:
      - {name: Hangar 1, design: hangar, position: [0, 0, 16]}
      - {name: Hangar 2, design: hangar, position: [0, 0, -16], turn: [0, 180, 0]}
actors:
  - {name: Player, position: [10, 0, 110]}
  - {name: Mechanic, model: figure, structure: North Rig, interior: Hangar 1, position: [4, 0, -6], turn: [0, 150, 0]}
  - {name: Pilot, model: figure, structure: North Rig, interior: Hangar 2, position: [-19, 0, -7], turn: [0, -120, 0]}
