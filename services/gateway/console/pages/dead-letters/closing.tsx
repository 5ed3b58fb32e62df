import type { VNode } from 'preact';
import { Action, ActionDialog, type Signed } from '../../parts/action';
import { type Answer, post, type Sent } from '../../parts/api';
import { counted } from '../../parts/format';
import { Note } from '../../parts/layout';

export type Cause = Answer<'/v1/dead-letters/causes'>['causes'][number];
export type Letter = Answer<'/v1/dead-letters'>['letters'][number];

type ClosingProps = Readonly<{
  /** The dialog keeps this as it was when it opened, so it acts on what the person saw. */
  selection: Sent<'/v1/dead-letters/retry'>;
  /** What a retry would send, or null if it would send nothing, and what a discard would close. */
  toRetry: string | null;
  toDiscard: string;
  cause: string;
  effect: string;
}>;

export function CauseActions({ cause: { id, cause, letters, retryable, newest } }: Readonly<{ cause: Cause }>): VNode {
  return (
    <Closing
      selection={{ cause: id, through: newest }}
      toRetry={retryable > 0 ? counted(retryable, 'letter') : null}
      toDiscard={counted(letters, 'letter')}
      cause={cause}
      effect="What was refused stays out of the book, and whatever else of an event was booked stays booked."
    />
  );
}

export function LetterActions({
  letter: { id, cause, retryable, otherLinesBooked },
}: Readonly<{ letter: Letter }>): VNode {
  const effect = otherLinesBooked
    ? 'The other lines were booked, and stay booked. Only the refused lines stay out of the book.'
    : 'What was refused stays out of the book. Nothing that was booked is taken back.';
  const name = `letter ${id}`;
  return (
    <Closing
      selection={{ ids: [id] }}
      toRetry={retryable ? name : null}
      toDiscard={name}
      cause={cause}
      effect={effect}
    />
  );
}

function Closing({ selection, toRetry, toDiscard, cause, effect }: ClosingProps): VNode {
  const retry = async (signed: Signed): Promise<string> => {
    const { retried } = await post('/v1/dead-letters/retry', { ...selection, ...signed });
    return `Sent ${counted(retried, 'letter')} again. One that is still refused comes back under a new id.`;
  };
  const discard = async (signed: Signed): Promise<string> => {
    const { discarded } = await post('/v1/dead-letters/discard', { ...selection, ...signed });
    return `Discarded ${counted(discarded, 'letter')}.`;
  };
  return (
    <>
      {toRetry && (
        <Action label="Retry" about={toRetry} primary>
          <ActionDialog title={`Retry ${toRetry}?`} confirm="Retry" act={retry}>
            <Note>{cause}</Note>
            <p>This sends the same bytes again, and books them if the cause has been mended.</p>
          </ActionDialog>
        </Action>
      )}
      <Action label="Discard" about={toDiscard}>
        <ActionDialog title={`Discard ${toDiscard}?`} confirm="Discard" danger act={discard}>
          <Note>{cause}</Note>
          <p>{effect}</p>
        </ActionDialog>
      </Action>
    </>
  );
}
