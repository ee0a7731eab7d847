// The client's end of the session protocol: one connection, whose answers come in order.
"use strict";

const net = require("node:net");

/** @typedef {Record<string, any>} Answer */

class SessionError extends Error {
  name = "SessionError";
}

class Link {
  /** @type {{resolve: (answer: Answer) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  /** @type {Error | undefined} */
  #failure;
  #unread = "";
  #socket;

  /** @param {string} path */
  constructor(path) {
    this.#socket = net.connect(path).setEncoding("utf8");
    this.#socket.on("data", (text) => this.#receive(String(text)));
    this.#socket.on("error", (error) => this.#fail(`the sf session has ended: ${error.message}`));
    this.#socket.on("close", () => this.#fail("the sf session has ended"));
  }

  /**
   * Send an event, and wait for its answer or acknowledgement.
   * @param {object} event
   * @returns {Promise<Answer>}
   */
  ask(event) {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      this.#socket.ref().write(JSON.stringify({ ...event, ack: true }) + "\n");
      this.#waiting.push({ resolve, reject });
    });
  }

  /** @param {string} text */
  #receive(text) {
    const lines = text.split("\n");
    lines[0] = this.#unread + lines[0];
    this.#unread = lines.pop() ?? "";
    for (const line of lines) {
      const answer = JSON.parse(line);
      if (answer.action === "error") this.#fail(`the sf session failed: ${answer.message}`);
      else this.#waiting.shift()?.resolve(answer);
    }
    // An idle connection must not keep the agent from exiting.
    if (this.#waiting.length === 0) this.#socket.unref();
  }

  /** @param {string} message */
  #fail(message) {
    this.#failure ??= new SessionError(message);
    for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
  }
}

module.exports = { Link, SessionError };
