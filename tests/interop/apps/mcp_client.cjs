// Usage: mcp_client.cjs CALLS SERVER... Saves what the official client saw in ./seen.json.
const { writeFileSync } = require("node:fs");
const process = require("node:process");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function look([calls, command, ...args]) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args }));

  const { tools } = await client.listTools();
  const results = [];
  for (const [name, input] of JSON.parse(calls)) {
    results.push(await client.callTool({ name, arguments: input }));
  }
  await client.close();
  writeFileSync("seen.json", JSON.stringify({ tools, results }));
}

look(process.argv.slice(2));
