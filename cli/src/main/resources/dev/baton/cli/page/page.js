import { Timeline } from './timeline.js';
import { duration, element, fetchJson, nameOf, plain, repeat, whereIs } from './view.js';

const NAMED = 4; // holders or waiters in one cell
const firstOf = (labels) => labels.slice(0, 8).map(plain).join(', ')
  + (labels.length > 8 ? ` and ${labels.length - 8} more` : '');
const STATES = {
  ready: ['Connected'],
  recovering: ['Recovering', (data) => `Redis is recovering, with up to ${duration(data.recoveryLeftMillis)}`
    + ' to go. The namespace is new, or Redis restarted, failed over or lost it. Holders keep their'
    + ' locks but may be missing here, and new ones wait.'
    + (data.recoveryWaitsFor.length ? ` It is waiting for ${firstOf(data.recoveryWaitsFor)}.` : '')],
  down: ['Redis is down', (data) => `Redis is down, so what follows is out of date: ${data.error}`],
  refused: ['Refused by Redis', (data) => data.error],
  gone: ['Disconnected', () => 'The baton ui command has stopped, so what follows is out of date.'],
};

const byId = (id) => document.getElementById(id);
const cell = (...content) => element('td', {}, ...content);
const number = (text, more = '') => element('td', { className: `number ${more}` }, text);
const small = (text) => element('small', {}, text);
const oldest = (lock) => lock.holders.reduce((a, b) => (b.ageMillis > a.ageMillis ? b : a));

let timeline = null;
let latestRequest = 0;
let pressed = false;

function linkTo({ kind, name }) {
  return element('a', { href: `#${new URLSearchParams({ kind, name })}` }, element('bdi', {}, plain(name)));
}

function some(items, show) {
  const more = items.length > NAMED ? [small(`and ${items.length - NAMED} more`)] : [];
  return cell(...items.slice(0, NAMED).map((item) => element('div', {}, ...show(item))), ...more);
}

function lockRow(lock) {
  const held = lock.holders.length > 0;
  const side = lock.kind === 'read-write' && held ? (lock.holders[0].shared ? ', reading' : ', writing') : '';
  return element('tr', { className: timeline?.name === lock.name && timeline.kind === lock.kind ? 'chosen' : '' },
    cell(linkTo(lock), small(lock.kind + side)),
    some(lock.holders, ({ client, token }) => [nameOf(client), ` on ${whereIs(client)}`, small(token)]),
    number(held ? duration(oldest(lock).ageMillis) : ''),
    number(lock.waiting || ''),
    some(lock.queue, ({ client, count }) => [nameOf(client), `\u00a0×\u00a0${count}`]));
}

function longestRow(lock) {
  const { client, ageMillis } = oldest(lock);
  return element('tr', {}, cell(linkTo(lock)), cell(nameOf(client)), number(duration(ageMillis)));
}

function clientRow(client) {
  return element('tr', {},
    cell(nameOf(client), small(whereIs(client))),
    number(duration(client.leaseMillis)),
    number(`${duration(client.silenceMillis)} ago`, client.silenceMillis > client.leaseMillis / 2 ? 'late' : ''));
}

function fill(id, rows, otherwise) {
  const body = byId(id);
  // A row that is replaced loses a click, the selection of its token, and the keyboard's focus.
  const selection = getSelection();
  if (pressed || (!selection.isCollapsed && body.contains(selection.anchorNode))) return;
  const focused = body.contains(document.activeElement) && document.activeElement.href;
  body.replaceChildren(...(rows.length ? rows : [element('tr', {}, element('td', { colSpan: 5 }, otherwise))]));
  [...body.querySelectorAll('a')].find((link) => link.href === focused)?.focus({ preventScroll: true });
}

function show(data) {
  const [label, explain] = STATES[data.state];
  document.body.dataset.state = data.state;
  document.body.classList.toggle('stale', !data.locks);
  byId('state').textContent = label;
  byId('banner').hidden = !explain;
  byId('banner').textContent = explain?.(data) ?? '';
  if (data.namespace) byId('where').textContent = `${plain(data.namespace)} on ${data.redis}`;
  if (!data.locks) {
    byId('freshness').textContent = '';
    return;
  }

  if (!timeline && data.locks.length) choose(data.locks[0].kind, data.locks[0].name);
  const total = `${data.truncated ? 'more than ' : ''}${data.total.toLocaleString('en')}`;
  byId('lock-count').textContent = (data.found === data.total ? total : `${data.found} of ${total}`)
    + (data.locks.length < data.found ? `; the ${data.locks.length} with the longest queues are listed` : '');
  byId('client-count').textContent = data.clients.length;
  byId('freshness').textContent = `Read from Redis ${duration(Math.max(0, data.readAgoMillis))} ago.`
    + ' A live process reports its threads within 0.3 s.';
  fill('locks', data.locks.map(lockRow), data.total ? 'No lock matches.' : 'No locks are in use.');
  fill('longest', data.longest.map(longestRow), 'Nothing is held.');
  fill('clients', data.clients.map(clientRow), 'No client is connected.');
}

async function refresh() {
  const request = ++latestRequest;
  const data = await fetchJson('api/overview', { search: byId('search').value }).catch(() => ({ state: 'gone' }));
  if (request === latestRequest) show(data);
}

function choose(kind, name) {
  timeline = new Timeline(kind, name);
  byId('chosen-name').textContent = `of ${plain(name)}`;
}

function followAddress() {
  const chosen = new URLSearchParams(location.hash.slice(1));
  if (chosen.get('name')) choose(chosen.get('kind') ?? 'lock', chosen.get('name'));
}

addEventListener('hashchange', () => {
  followAddress();
  byId('chosen').scrollIntoView({ block: 'nearest' });
  refresh();
});
addEventListener('pointerdown', (event) => { pressed = event.button === 0; });
['pointerup', 'pointercancel'].forEach((type) => addEventListener(type, () => { pressed = false; }));
byId('search').addEventListener('input', refresh);
followAddress();
repeat(1000, refresh);
repeat(100, async () => {
  await timeline?.sample();
  byId('timeline').replaceChildren(...(timeline?.lanes() ?? ['Choose a lock to see who holds it.']));
});
