// Hooks that let sf record and replay an agent's calls. index.d.ts documents them.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const { readFileSync } = require("node:fs");
const { Link, SessionError } = require("./link.js");

/** @typedef {import("./index").CallOptions} CallOptions */

class ReplayError extends Error {
  name = "ReplayError";
  /** @param {Record<string, any>} answer */
  constructor(answer) {
    super(answer.message);
    this.code = answer.code;
  }
}

const BUILT_IN_ERRORS = [Error, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** @type {AsyncLocalStorage<string>} */
const parents = new AsyncLocalStorage();
/** @type {Link | undefined} */
let link;

const inSession = () => Boolean(process.env.SF_SOCKET);
const currentParent = () => parents.getStore() ?? (process.env.SF_PARENT || null);

/** @param {object} event */
function ask(event) {
  link ??= new Link(String(process.env.SF_SOCKET));
  return link.ask(event);
}

/**
 * A copy made of JSON's types. What JSON.stringify would drop or change in silence is refused.
 * @param {unknown} value
 * @param {CallOptions["serializer"]} [serializer]
 * @returns {unknown}
 */
function toJson(value, serializer) {
  const text = JSON.stringify(value, (key, item) => {
    const isLost = item instanceof Map || item instanceof Set || item instanceof Promise;
    if (typeof item === "number" && !Number.isFinite(item)) {
      throw new TypeError(`non-finite float at '${key}' cannot be recorded as JSON`);
    }
    if (!isLost && !["bigint", "function", "symbol"].includes(typeof item)) {
      return typeof item === "string" ? Buffer.from(item).toString() : item;
    }
    if (serializer) return serializer(item);
    throw new TypeError(`cannot serialize ${item.constructor.name} at '${key}'; pass a serializer`);
  });
  return JSON.parse(text ?? "null");
}

/** @param {unknown} error */
function describe(error) {
  const named = error instanceof Error && (error.name === "Error" ? error.constructor : error);
  const type = (named && named.name) || "Error";
  const message = error instanceof Error ? error.message : String(error);
  return { error_type: type, message: toJson(message || type) };
}

/**
 * The recorded failure, of its own class if that is built in or listed. No constructor is run.
 * @param {Record<string, any>} answer
 * @param {CallOptions["errors"]} classes
 */
function recordedFailure(answer, classes = []) {
  const own = [...classes, ...BUILT_IN_ERRORS].find(({ name }) => name === answer.error_type);
  const error = Object.setPrototypeOf(new Error(answer.message), (own ?? Error).prototype);
  return Object.assign(error, answer.details?.properties, { name: answer.error_type });
}

/**
 * @param {Record<string, any>} result the event that a success would have been
 * @param {any} error
 */
async function reportFailure(result, error) {
  const failure = describe(error);
  let parent = result.parent_id;
  if (result.type === "tool_result") {
    parent = (await ask({ ...result, status: "error", output: failure })).id;
  }
  // Agents branch on these two, so a replayed error has them too.
  const properties = Object.fromEntries(
    ["code", "status"]
      .filter((name) => ["string", "number"].includes(typeof error?.[name]))
      .map((name) => [name, error[name]]),
  );
  await ask({ type: "error", parent_id: parent, ...failure, details: { properties } });
}

/**
 * @param {Record<string, any>} request
 * @param {Record<string, any>} result
 * @param {CallOptions} options
 * @param {() => unknown} real
 */
async function makeCall(request, result, options, real) {
  if (!inSession()) return real();
  const answer = await ask({
    ...request,
    parent_id: currentParent(),
    replay_policy: options.replayPolicy ?? "frozen",
    input: toJson(request.input, options.serializer),
  });
  if (answer.action === "return") return answer.output;
  if (answer.action === "raise") throw recordedFailure(answer, options.errors);
  if (answer.action !== "execute") throw new ReplayError(answer);

  let value, output;
  try {
    value = await parents.run(answer.id, real);
    output = toJson(value, options.serializer);
  } catch (error) {
    await reportFailure({ ...result, parent_id: answer.id }, error);
    throw error;
  }
  await ask({ ...result, parent_id: answer.id, output });
  return value;
}

/** @param {unknown[]} args */
function inputOf(args) {
  const [first = {}] = args;
  const isRecord = typeof first === "object" && first !== null && !Array.isArray(first);
  return args.length <= 1 && isRecord ? first : { args };
}

/**
 * @param {string} name
 * @param {(...args: any[]) => unknown} tool
 * @param {import("./index").ToolOptions<any[]>} [options]
 */
function traceTool(name, tool, options = {}) {
  if (typeof name !== "string" || typeof tool !== "function") {
    throw new TypeError("traceTool takes a name and a function");
  }
  // Behind the proxy, a reply that asks for a tool is served only if the tool has a hook.
  // If the session has failed, the next call says so.
  if (inSession() && process.env.SF_PROXY) ask({ request: "hook", name }).catch(() => {});
  /** @type {(this: unknown, ...args: unknown[]) => Promise<unknown>} */
  return function (...args) {
    const input = options.input ? options.input(...args) : inputOf(args);
    const real = () => tool.apply(this, args);
    return makeCall({ type: "tool_call", name, input }, { type: "tool_result", name }, options, real);
  };
}

/** @param {import("./index").ModelRequest<unknown>} request */
function llmRequest({ model, provider, input, call, ...options }) {
  const request = { type: "llm_request", provider, model, input };
  return makeCall(request, { type: "llm_response", model }, options, call);
}

/**
 * @param {string} name
 * @param {() => unknown} body
 */
async function role(name, body) {
  if (!inSession()) return body();
  const event = { type: "state_change", parent_id: currentParent(), key: "role", after: name };
  return parents.run((await ask(event)).id, body);
}

/** @param {(input: any) => unknown} agent */
async function run(agent) {
  const inputPath = process.env.SF_INPUT;
  if (!inSession()) return agent(null);
  let value, output;
  try {
    value = await agent(inputPath ? JSON.parse(readFileSync(inputPath, "utf8")) : null);
    output = toJson(value);
  } catch (error) {
    await ask({ type: "error", ...describe(error) });
    await ask({ type: "run_end", run_status: "failed" });
    throw error;
  }
  await ask({ type: "run_end", run_status: "completed", output });
  return value;
}

function childEnv() {
  return { ...process.env, SF_PARENT: currentParent() ?? "" };
}

module.exports = { traceTool, llmRequest, role, run, childEnv, ReplayError, SessionError };
