import './dead-letters.css';
import type { VNode } from 'preact';
import { useParameter } from '../../parts/address';
import { counted, number, time } from '../../parts/format';
import { Card, Heading, Note } from '../../parts/layout';
import { Pager, RefineLink } from '../../parts/links';
import { type Column, numberColumn, Table } from '../../parts/table';
import { Live, SLOW_MS, useApi } from '../../parts/use-api';
import { type Cause, CauseActions, type Letter, LetterActions } from './closing';

const PAGE_LETTERS = 20;
/** A record that is longer than this is folded away. */
const SHORT_LENGTH = 400;

const CAUSES: readonly Column<Cause>[] = [
  {
    heading: 'Cause',
    cell: ({ id, cause }) => <RefineLink changes={{ cause: id }}>{cause}</RefineLink>,
    kind: 'prose',
  },
  { heading: 'Topic', cell: ({ topic }) => topic },
  numberColumn('Letters', ({ letters }) => letters),
  { heading: 'Actions', cell: (cause) => <CauseActions cause={cause} />, kind: 'actions' },
];

export function DeadLettersPage(): VNode {
  const [cause, after] = [useParameter('cause'), useParameter('after')];
  const causes = useApi('/v1/dead-letters/causes', { cause }, { everyMs: SLOW_MS });
  const query = { cause, after: after === undefined ? undefined : Number(after), limit: PAGE_LETTERS };
  const page = useApi('/v1/dead-letters', query, { everyMs: SLOW_MS });
  return (
    <>
      <Heading
        title="Dead letters"
        about="Records that could not be used. A retry sends the same bytes again, so mend the cause first."
      />
      <Card title="By cause" aside={cause && <RefineLink changes={{ cause: null }}>Show every cause</RefineLink>}>
        <Live of={causes}>
          {({ total, causes: rows }) => (
            <>
              <Table
                label="Causes"
                rows={rows}
                rowKey={({ id }) => id}
                columns={CAUSES}
                empty={cause ? 'No letter of that cause is open.' : 'No dead letters.'}
              />
              {total > rows.length && <Note>These are the commonest of {number(total)} causes.</Note>}
            </>
          )}
        </Live>
      </Card>
      <Live of={page}>
        {({ total, letters, next }) => (
          <>
            {total > 0 && <p class="muted">{counted(total, 'letter')}, newest first.</p>}
            {letters.toReversed().map((letter) => (
              <LetterCard key={letter.id} letter={letter} />
            ))}
            <Pager next={next} />
          </>
        )}
      </Live>
    </>
  );
}

function LetterCard({ letter }: Readonly<{ letter: Letter }>): VNode {
  const { id, topic, partition, offset, refusedAt, cause, original, decoded, truncated, badLines } = letter;
  const text = decoded ?? (typeof original === 'string' ? original : JSON.stringify(original));
  const actions = (
    <div class="actions">
      <LetterActions letter={letter} />
    </div>
  );
  return (
    <Card title={`Letter ${id}`} aside={actions}>
      <div class="card-body stack letter">
        <Note tone="bad">{cause}</Note>
        {badLines.map(({ number, of, line }) => (
          <pre key={`${number} ${line}`}>{`Line ${number} of ${of}: ${line}`}</pre>
        ))}
        {letter.otherLinesBooked && (
          <p>
            The other lines were booked. Have the producer send what was refused again, corrected, and discard this
            letter.
          </p>
        )}
        {!letter.retryable && <p>It cannot be retried: it is incomplete, too large, or not from an inbound topic.</p>}
        {text.length <= SHORT_LENGTH && !truncated ? (
          <pre>{text}</pre>
        ) : (
          <details>
            <summary>{truncated ? 'The start of the record' : 'The whole record'}</summary>
            <pre>{text}</pre>
          </details>
        )}
        <p class="muted">
          {decoded !== null && 'Avro, shown as JSON · '}
          Refused at {time(refusedAt)} · {topic}, partition {partition}, offset {offset}
        </p>
      </div>
    </Card>
  );
}
