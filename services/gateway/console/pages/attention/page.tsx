import type { VNode } from 'preact';
import { hrefOf, useParameter } from '../../parts/address';
import type { Answer } from '../../parts/api';
import { Badge, type Tone } from '../../parts/badge';
import { number } from '../../parts/format';
import { Card, Empty, Heading, Note } from '../../parts/layout';
import { Link, Tabs } from '../../parts/links';
import { Live, type Loaded, SLOW_MS, useApi } from '../../parts/use-api';
import { Acknowledge, ItemRow, ItemSubject } from './item';
import type { Item } from './remedies';

type Group = Answer<'/v1/attention'>['groups'][number];

const EACH_KIND = 5;
const ONE_KIND = 500;
const ON_OVERVIEW = 2;
const URGENT: readonly Item['kind'][] = ['oversold', 'to_cancel', 'in_doubt', 'channel'];

/** The navigation, the overview and the page share this one call. */
function useAttention(): Loaded<Answer<'/v1/attention'>> {
  return useApi('/v1/attention', { limit: EACH_KIND }, { everyMs: SLOW_MS / 2 });
}

function toneOf({ kind, open }: Group): Tone {
  if (open === 0) return 'plain';
  return URGENT.includes(kind) ? 'bad' : 'warn';
}

function openCount({ open, more }: Group): string {
  return `${number(open)}${more ? '+' : ''}`;
}

export function AttentionCount(): VNode | null {
  const { open = 0, groups = [] } = useAttention().data ?? {};
  const worst = groups.find((group) => group.open > 0 && URGENT.includes(group.kind));
  return open === 0 ? null : <span class={`count badge ${worst ? 'bad' : 'warn'}`}>{number(open)}</span>;
}

export function AttentionPage(): VNode {
  const all = useAttention();
  const kind = useParameter('kind') as Item['kind'] | undefined;
  const one = useApi('/v1/attention', { kind, limit: ONE_KIND }, { everyMs: SLOW_MS / 2, enabled: kind !== undefined });
  const tabs = (all.data?.groups ?? []).filter((group) => group.open + group.acknowledged > 0 || group.kind === kind);
  return (
    <>
      <Heading title="Needs attention" about="What is wrong now, worst first. An item goes when its cause does.">
        <a class="button" href={hrefOf('recent-alerts')}>
          Recent alerts
        </a>
      </Heading>
      <Tabs
        label="Kind"
        name="kind"
        options={[[null, 'All'], ...tabs.map((group) => [group.kind, `${group.title} ${openCount(group)}`] as const)]}
      />
      <Live of={kind ? one : all}>
        {({ groups }) => {
          const shown = groups.filter(({ items, unavailable }) => items.length > 0 || unavailable);
          if (shown.length > 0) return shown.map((group) => <GroupCard key={group.kind} group={group} />);
          return (
            <Card>
              <Empty>Nothing needs a person.</Empty>
            </Card>
          );
        }}
      </Live>
    </>
  );
}

function GroupCard({ group }: Readonly<{ group: Group }>): VNode {
  const { kind, title, items, open, acknowledged, more, unavailable } = group;
  const unseen = items.filter((item) => !item.acknowledged);
  const isCut = open + acknowledged > items.length;
  const aside = (
    <div class="actions">
      {!unavailable && <Badge tone={toneOf(group)}>{openCount(group)} open</Badge>}
      {!isCut && unseen.length > 1 && <Acknowledge label="Acknowledge all" about={title} items={unseen} />}
    </div>
  );
  return (
    <Card title={title} aside={aside}>
      {unavailable && <Note tone="warn">Not checked, because {unavailable}.</Note>}
      <ul class="items">
        {items.map((item) => (
          <ItemRow key={item.id} item={item} />
        ))}
        {isCut && (
          <li class="item">
            <Link to="alerts" query={{ kind }}>
              Show all {number(open + acknowledged)}
            </Link>
          </li>
        )}
      </ul>
      {more && !isCut && <Note>These are the worst {number(items.length)}. More appear as they clear.</Note>}
    </Card>
  );
}

/** The overview's panel: the worst few of each kind. */
export function WorthALook(): VNode {
  return (
    <Card title="Needs attention" aside={<Link to="alerts">Show all</Link>}>
      <Live of={useAttention()}>
        {({ groups }) => {
          const shown = groups.filter(({ open, unavailable }) => open > 0 || unavailable);
          if (shown.length === 0) return <Empty>Nothing needs a person.</Empty>;
          return (
            <ul class="items">
              {shown.map((group) => (
                <GroupSummary key={group.kind} group={group} />
              ))}
            </ul>
          );
        }}
      </Live>
    </Card>
  );
}

function GroupSummary({ group }: Readonly<{ group: Group }>): VNode {
  const { kind, title, items, open, unavailable } = group;
  return (
    <li class="item">
      <div class="item-text">
        <Badge tone={toneOf(group)}>{unavailable ? 'not checked' : openCount(group)}</Badge>
        <Link to="alerts" query={{ kind }}>
          {title}
        </Link>
        {items.slice(0, Math.min(open, ON_OVERVIEW)).map((item) => (
          <p key={item.id} class="muted">
            <ItemSubject item={item} />: {item.message}
          </p>
        ))}
      </div>
    </li>
  );
}
