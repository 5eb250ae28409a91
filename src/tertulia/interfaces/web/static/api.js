// The JSON API. Every failure becomes an error whose message is fit to show.

import { translated } from "./kit/server-words.js";
import { t } from "./kit/words.js";

const JOB_POLL_MS = 500;

export class ApiError extends Error {
  /** `status` is 0 when the server could not be reached. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Asking again will not help: the thing is gone, or is not ours. */
  get isFinal() {
    return [401, 403, 404].includes(this.status);
  }
}

async function request(method, path, body, signal) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = { "X-Tertulia": "1", ...(isJson && { "Content-Type": "application/json" }) };
  let response, answer;
  try {
    const sent = isJson ? JSON.stringify(body) : body;
    response = await fetch(`/api${path}`, { method, headers, body: sent, signal });
    const isAnswer = response.status !== 204 && /json/.test(response.headers.get("Content-Type"));
    answer = isAnswer ? await response.json() : null;
  } catch {
    throw new ApiError(t("error.unreachable"), 0);
  }
  if (response.ok) return answer;
  const { status } = response;
  const message = answer?.error ? translated(answer.error) : t("error.status", { status });
  throw new ApiError(message, status);
}

export const api = {
  get: (path, signal) => request("GET", path, undefined, signal),
  post: (path, body) => request("POST", path, body),
  put: (path, body) => request("PUT", path, body),
  patch: (path, body) => request("PATCH", path, body),
  delete: (path) => request("DELETE", path),
};

/** A template tag that encodes whatever is put into a path. */
export function url(parts, ...values) {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

export function download(path) {
  Object.assign(document.createElement("a"), { href: `/api${path}`, download: "" }).click();
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Follows slow work to its end. Gives null if `signal` ends the wait first. */
export async function finished(job, signal, onprogress) {
  while (job.state === "running") {
    onprogress(job.progress);
    await pause(JOB_POLL_MS);
    if (signal.aborted) return null;
    try {
      job = await api.get(url`/jobs/${job.id}`);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
  if (signal.aborted) return null;
  if (job.state === "failed") throw new Error(translated(job.error));
  return job;
}
