import type { VNode } from 'preact';
import { whyNotServing } from '../../../../../domain/not-serving';
import type { Answer } from '../../parts/api';
import { Badge } from '../../parts/badge';
import { number, place, seconds, time } from '../../parts/format';
import { Card } from '../../parts/layout';
import { SkuLink } from '../../parts/links';

type Steps = Answer<'/v1/explanation'>['channels'][number];
type Props = Readonly<{ steps: Steps }>;

const NOT_OFFERED = {
  waiting_for_catalog: 'The SKU is not in the catalogue yet.',
  no_stock_reported: 'No stock has been reported for this channel.',
  not_listed: 'The catalogue does not list it on this channel.',
  untracked: 'It is not tracked.',
};

/** Why one channel shows what it does. */
export function ChannelSteps({ steps }: Props): VNode {
  const { channel, reserved, withheld, buffer, notOffered } = steps;
  const available = Number(steps.exact ?? steps.available);
  const parts = { available, buffer: Math.min(buffer.units, steps.stock), withheld, reserved };
  const shares = Object.entries(parts).filter(([, units]) => units > 0);
  const floor = steps.stock + steps.backorderLimit < buffer.units ? 'never below 0' : '';
  return (
    <Card title={channel} aside={<Ack steps={steps} />}>
      <div class="steps">
        <div class="bar">
          {shares.map(([name, units]) => (
            <i key={name} class={name} style={{ flexGrow: units }} />
          ))}
        </div>
        {steps.parts.length > 0 ? <PartSteps steps={steps} /> : <StockSteps steps={steps} />}
        <Step part="buffer" name="Buffer" note={bufferRule(buffer)} units={-buffer.units} />
        <Step
          part="available"
          name="On sale"
          note={notOffered ? NOT_OFFERED[notOffered] : limitOf(steps) || floor}
          units={available}
        />
      </div>
    </Card>
  );
}

function StockSteps({ steps }: Props): VNode {
  const { positions, onHand, reserved, picked, withheld, incoming, backorderLimit } = steps;
  return (
    <>
      {steps.notServing.map((position) => (
        <Step
          key={place(position)}
          part="aside"
          name="Elsewhere"
          note={whyNotServing(position)}
          units={position.onHand}
        />
      ))}
      <Step name="On hand" note={positions.map(place).join('; ') || 'no stock serves this channel'} units={onHand} />
      <Step part="reserved" name="Reserved" units={-reserved} />
      {picked > 0 && <Step name="Picked" note="already taken off by the warehouse" units={picked} />}
      {withheld !== 0 && <Step part="withheld" name="Withheld" note="a late count found fewer" units={-withheld} />}
      {incoming > 0 && <Step name="Incoming" note="due soon enough to sell" units={incoming} />}
      {backorderLimit > 0 && <Step name="Backorders" note="the catalogue's limit" units={backorderLimit} />}
    </>
  );
}

function PartSteps({ steps: { parts, limitedBy } }: Props): VNode[] {
  return parts.map(({ sku, quantity, reported, available, allows }) => {
    const note = reported ? `${number(available)} available, ${number(quantity)} each` : 'not reported';
    return (
      <Step
        key={sku}
        name={<SkuLink sku={sku} />}
        note={sku === limitedBy ? `${note}: the limit` : note}
        units={allows}
      />
    );
  });
}

type StepProps = Readonly<{ part?: string; name: string | VNode; note?: string; units: number }>;

function Step({ part = '', name, note, units }: StepProps): VNode {
  return (
    <div class={`step step-${part}`}>
      <i class={`key ${part}`} />
      <div>
        {name} <span class="muted">{note}</span>
      </div>
      <b>{number(units)}</b>
    </div>
  );
}

function Ack({ steps: { lastAck: ack, ackUnavailable, version } }: Props): VNode {
  if (!ack) return <Badge>{ackUnavailable ? 'acks unavailable' : 'no ack yet'}</Badge>;
  if (ack.error !== null) return <Badge tone="bad">refused: {ack.error.slice(0, 200)}</Badge>;
  return ack.version < version ? (
    <Badge tone="info">push pending</Badge>
  ) : (
    <Badge tone="good">synced {time(ack.appliedAt)}</Badge>
  );
}

function limitOf({ paused, maxQuantity, stock, buffer }: Steps): string {
  if (paused) return 'The channel is paused.';
  return maxQuantity !== null && stock - buffer.units > maxQuantity ? "the channel's maxQuantity" : '';
}

function bufferRule({ lastUnits, units, minUnits, percent, percentUnits, latencyMs }: Steps['buffer']): string {
  if (lastUnits) return 'none, as it sells the last units';
  if (units === minUnits) return units > 0 ? 'the minimum' : '';
  return units === percentUnits
    ? `${percent}% of the stock`
    : `covers sales during a ${seconds(latencyMs / 1000)} sync`;
}
