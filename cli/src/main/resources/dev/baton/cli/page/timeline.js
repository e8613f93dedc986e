// Who held one lock, pieced together from samples. A hold's start is exact, since each sample
// gives its age. Its end is the last sample that showed it.
import { colourOf, duration, element, fetchJson, nameOf, whereIs } from './view.js';

const WINDOW_MILLIS = 30000;
const BUCKET_MILLIS = 250;

export class Timeline {
  #holds = new Map(); // by token
  #depths = new Map(); // the most that waited, by bucket

  constructor(kind, name) {
    this.kind = kind;
    this.name = name;
  }

  async sample() {
    const answer = await fetchJson('api/lock', { name: this.name }).catch(() => ({}));
    const now = performance.now();
    const lock = answer.locks?.find((each) => each.kind === this.kind);
    for (const { client, token, ageMillis } of lock?.holders ?? []) {
      this.#holds.set(token, { client, token, start: now - ageMillis, end: now });
    }
    const bucket = now - (now % BUCKET_MILLIS);
    this.#depths.set(bucket, Math.max(this.#depths.get(bucket) ?? 0, lock?.waiting ?? 0));
    this.#holds.forEach((hold, token) => hold.end < now - WINDOW_MILLIS && this.#holds.delete(token));
    this.#depths.forEach((_, time) => time < now - WINDOW_MILLIS && this.#depths.delete(time));
  }

  /** A lane for each client that held it, one for the length of the queue, and the axis. */
  lanes() {
    const from = performance.now() - WINDOW_MILLIS;
    const bar = (properties, start, end, style) => {
      const left = Math.max(start, from);
      const made = element('div', properties);
      Object.assign(made.style, style, {
        left: `${(100 * (left - from)) / WINDOW_MILLIS}%`,
        width: `${(100 * (end - left)) / WINDOW_MILLIS}%`,
      });
      return made;
    };
    const byClient = Map.groupBy(this.#holds.values(), (hold) => hold.client.id);
    const lanes = [...byClient.keys()].sort().map((id) => {
      const holds = byClient.get(id);
      const { client } = holds[0];
      return lane([nameOf(client), ` pid ${client.pid}`], 'track', holds.map((hold) => bar({
        className: 'hold',
        title: `${whereIs(client)}: token ${hold.token}, ${duration(hold.end - hold.start)}`,
      }, hold.start, hold.end, { background: colourOf(client) })));
    });
    const most = Math.max(0, ...this.#depths.values());
    const depths = [...this.#depths].map(([time, depth]) => bar(
      { className: 'depth' }, time, time + BUCKET_MILLIS, { height: `${(100 * depth) / (most || 1)}%` }));
    return [
      ...(lanes.length ? lanes : [lane(['No holder seen'], 'track', [])]),
      lane([`Waiting, at most ${most}`], 'track', depths),
      lane([], 'axis', ['30 s ago', '20 s', '10 s', 'now'].map((mark) => element('span', {}, mark))),
    ];
  }
}

function lane(label, className, content) {
  return element('div', { className: 'lane' },
    element('div', {}, ...label), element('div', { className }, ...content));
}
