import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { z } from 'zod';
import type { change } from '../../../answers';
import { refine, search, useParameter } from '../../parts/address';
import { call } from '../../parts/api';
import { signed, time } from '../../parts/format';
import { Card } from '../../parts/layout';
import { SkuLink } from '../../parts/links';
import { type Column, numberColumn, Table } from '../../parts/table';

type Change = z.output<typeof change>;

const SHOWN = 6;
const RECONNECT_MS = 1000;

const COLUMNS: readonly Column<Change>[] = [
  { heading: 'SKU', cell: ({ sku }) => <SkuLink sku={sku} /> },
  { heading: 'Time', cell: ({ causedAt }) => time(causedAt) },
  {
    heading: 'Change',
    cell: ({ delta }) => <span class={delta > 0 ? 'gain' : 'muted'}>{signed(delta)}</span>,
    kind: 'numeric',
  },
  numberColumn('On sale', ({ available }) => available),
];

export function LiveAvailability({ channels }: Readonly<{ channels: readonly string[] }>): VNode {
  const chosen = useParameter('channel');
  const channel = channels.find((name) => name === chosen) ?? channels[0];
  const choice = (
    <select
      aria-label="Channel"
      value={channel}
      onChange={(event) => refine({ channel: event.currentTarget.value }, { replace: true })}
    >
      {channels.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
  return (
    <Card title="Live availability" aside={choice}>
      {channel && <Changes key={channel} channel={channel} />}
    </Card>
  );
}

/** One stream at a time, and none in a hidden tab, because a browser has only six connections to a host. */
function Changes({ channel }: Readonly<{ channel: string }>): VNode {
  const [changes, setChanges] = useState<readonly Change[]>([]);
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const leaving = new AbortController();
    const again = (): void => setAttempt((last) => last + 1);
    const add = (newer: readonly Change[]): void =>
      setChanges((older) => [...newer.slice(-SHOWN).reverse(), ...older].slice(0, SHOWN));
    const reconnect = (): unknown => setTimeout(() => leaving.signal.aborted || again(), RECONNECT_MS);
    document.addEventListener('visibilitychange', again, leaving);
    if (!document.hidden) follow(channel, leaving.signal, add).then(reconnect, reconnect);
    return () => leaving.abort();
  }, [channel, attempt]);
  // The rows stand still while the reader is choosing one.
  const frame = useRef<HTMLDivElement>(null);
  const shown = useRef(changes);
  if (!frame.current?.querySelector('a:hover, a:focus')) shown.current = changes;
  return (
    <div class="changes" ref={frame}>
      {' '}
      <Table
        label="Live availability"
        rows={shown.current}
        rowKey={({ sku, version }) => `${version} ${sku}`}
        columns={COLUMNS}
        empty="Waiting for the next change."
        keepColumns
      />
    </div>
  );
}

/** Reads server-sent events through `fetch`, because `EventSource` cannot send a token. */
async function follow(channel: string, signal: AbortSignal, onChanges: (changes: Change[]) => void): Promise<void> {
  const { body } = await call('read', `/v1/availability${search({ channel })}`, { signal }, null);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    const lines = (rest + part.value).split('\n');
    rest = lines.pop() ?? '';
    onChanges(lines.filter((line) => line.startsWith('data: ')).map((line) => JSON.parse(line.slice(6))));
  }
}
