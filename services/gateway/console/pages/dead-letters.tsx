import type { VNode } from 'preact';
import { Action, ActionDialog, type Signed } from '../parts/action';
import { type Answer, post } from '../parts/api';
import { number, time } from '../parts/format';
import { Card, Empty, Heading, Note } from '../parts/layout';
import { Live, SLOW_MS, useApi } from '../parts/use-api';

type Letter = Answer<'/v1/dead-letters'>['letters'][number];

const SHOWN_LENGTH = 2000;

export function DeadLettersPage(): VNode {
  const list = useApi('/v1/dead-letters', {}, { everyMs: SLOW_MS });
  return (
    <>
      <Heading
        title="Dead letters"
        about="Records that could not be used. A retry sends the same bytes again, so mend the cause first."
      />
      <Live of={list}>
        {({ total, letters }) => (
          <>
            {total === 0 && (
              <Card>
                <Empty>No dead letters.</Empty>
              </Card>
            )}
            {total > letters.length && (
              <p class="muted">
                These are the newest {letters.length} of {number(total)}.
              </p>
            )}
            {letters.toReversed().map((letter) => (
              <LetterCard key={letter.id} letter={letter} />
            ))}
          </>
        )}
      </Live>
    </>
  );
}

function LetterCard({ letter }: Readonly<{ letter: Letter }>): VNode {
  const { id, topic, partition, offset, refusedAt, cause, original } = letter;
  const text = typeof original === 'string' ? original : JSON.stringify(original);
  const actions = (
    <div class="actions">
      <Action label="Retry" about={`letter ${id}`} primary>
        <ActionDialog title={`Retry letter ${id}?`} confirm="Retry" act={(signed) => retry(id, signed)} />
      </Action>
      <Action label="Discard" about={`letter ${id}`}>
        <ActionDialog title={`Discard letter ${id}?`} confirm="Discard" danger act={(signed) => discard(id, signed)} />
      </Action>
    </div>
  );
  return (
    <Card title={topic} aside={actions}>
      <div class="card-body stack">
        <Note tone="bad">{cause}</Note>
        <pre>{text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text}</pre>
        <p class="muted">
          Letter {id} · refused at {time(refusedAt)} · partition {partition}, offset {offset}
        </p>
      </div>
    </Card>
  );
}

async function retry(id: number, signed: Signed): Promise<string> {
  const { retried } = await post('/v1/dead-letters/retry', { ids: [id], ...signed });
  if (retried === 0) throw new Error('the record is too large, or is not from an inbound topic');
  return 'Sent again. If it is still refused, it comes back as a new letter.';
}

async function discard(id: number, signed: Signed): Promise<string> {
  await post('/v1/dead-letters/discard', { ids: [id], ...signed });
  return 'Discarded.';
}
