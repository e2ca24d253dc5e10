// Checks a folder of exports with other people's tools: each GLB with the Khronos validator, and each piece's
// recipe against the JSON Schema. The arguments are the folder and the schema.
const assert = require("node:assert");
const fs = require("node:fs");
const path = require("node:path");
const Ajv = require("ajv");
const validator = require("gltf-validator");

const [folder, schema] = process.argv.slice(2);
const fits = new Ajv({ strictTypes: false }).compile(JSON.parse(fs.readFileSync(schema)));

async function main() {
  const models = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".glb"));
  assert(models.length > 0, "there are no models");
  for (const name of models) {
    const file = path.join(folder, name);
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
    const faults = issues.messages.filter((message) => message.severity < 2);
    assert.deepStrictEqual(faults, [], `${name} has errors or warnings: ${JSON.stringify(faults)}`);
    if (name.includes("tile_")) continue;
    const { recipe } = JSON.parse(fs.readFileSync(file.replace(/glb$/, "json")));
    assert(fits(recipe), `${name}: ${JSON.stringify(fits.errors)}`);
  }
  const boulder = { kit: "rock", piece: "boulder" };
  assert(fits({ ...boulder, family: { pattern: "rubble" }, surface: "worn" }));
  for (const bad of [{ sead: 1 }, { size: [1, 1, 13] }, { family: "chalk" }, { family: { pits: 2 } }]) {
    assert(!fits({ ...boulder, ...bad }), `the schema allows ${JSON.stringify(bad)}`);
  }
  console.log(`${models.length} models are valid`);
}

main();
