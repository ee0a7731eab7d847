// Usage: sdk_clients.cjs CLIENT
// The official SDKs as their own documentation uses them, with nothing of sf.
"use strict";

const prompt = process.env.PROMPT ?? "You report the weather briefly.";
const question = { role: "user", content: "Weather in Oslo and Tromsø?" };
const model = "small-1";
const weather = ({ city }) => `snow in ${city}`;

async function openai() {
  const client = new (require("openai"))();
  for (const streams of [false, true]) {
    const messages = [{ role: "system", content: prompt }, question];
    for (let turn = 0; turn < 2; turn++) {
      const completion = streams
        ? await client.chat.completions.stream({ model, messages }).finalChatCompletion()
        : await client.chat.completions.create({ model, messages });
      const { message } = completion.choices[0];
      messages.push(message);
      for (const call of message.tool_calls ?? []) {
        const content = weather(JSON.parse(call.function.arguments));
        messages.push({ role: "tool", tool_call_id: call.id, content });
      }
    }
    console.log(messages.at(-1).content);
  }

  const request = { model, instructions: prompt, input: [question] };
  const first = await client.responses.stream(request).finalResponse();
  const results = first.output.map(({ call_id, arguments: output }) => {
    return { type: "function_call_output", call_id, output };
  });
  const input = [question, ...first.output, ...results];
  console.log((await client.responses.create({ ...request, input })).output_text);
  console.log((await client.embeddings.create({ model, input: "Oslo" })).data[0].embedding);
}

async function anthropic() {
  const client = new (require("@anthropic-ai/sdk"))();
  for (const streams of [false, true]) {
    const request = { model, max_tokens: 99, system: prompt, messages: [question] };
    for (let turn = 0; turn < 2; turn++) {
      const { content } = streams
        ? await client.messages.stream(request).finalMessage()
        : await client.messages.create(request);
      const results = content
        .filter(({ type }) => type === "tool_use")
        .map(({ id, input }) => ({ type: "tool_result", tool_use_id: id, content: weather(input) }));
      request.messages.push({ role: "assistant", content }, { role: "user", content: results });
      console.log(content[0].text ?? content.length);
    }
  }
}

// 32 calls at once, begun in an order that SEED shuffles.
async function parallel() {
  const client = new (require("openai"))();
  const { createHash } = require("node:crypto");
  const place = (number) => createHash("sha1").update(`${process.env.SEED} ${number}`).digest("hex");
  const numbers = [...Array(32).keys()].sort((a, b) => place(a).localeCompare(place(b)));
  const answers = numbers.map(async (number) => {
    const messages = [{ role: "user", content: `question ${number}` }];
    const completion = await client.chat.completions.create({ model, messages });
    return `${number}: ${completion.choices[0].message.content}`;
  });
  console.log((await Promise.all(answers)).sort().join("\n"));
}

({ openai, anthropic, parallel })[process.argv[2]]();
