import './list-filters.css';
import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import { refine, useParameter } from './address';
import { Choice } from './dialog';
import { counted } from './format';
import { Note } from './layout';

/** As the API allows. */
export const MAX_WORDS_LENGTH = 200;

/** Filters a list by the words that are typed. */
export function WordsFilter({ label }: Readonly<{ label: string }>): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        type="search"
        autocomplete="off"
        maxLength={MAX_WORDS_LENGTH}
        value={useParameter('q') ?? ''}
        onInput={(event) => refine({ q: event.currentTarget.value || null }, { replace: true })}
      />
    </div>
  );
}

type ChoiceFilterProps = Readonly<{
  label: string;
  name: string;
  values?: readonly string[];
  textOf?(value: string): string;
}>;

/** Filters a list by one field of the address. The chosen value is offered even if nothing has it any more. */
export function ChoiceFilter({ label, name, values = [], textOf = String }: ChoiceFilterProps): VNode {
  const chosen = useParameter(name) ?? '';
  const offered = [...new Set([...values, chosen])].filter(Boolean);
  return (
    <Choice
      label={label}
      value={chosen}
      options={[['', 'All'], ...offered.map((value) => [value, textOf(value)] as const)]}
      onChange={(event) => refine({ [name]: event.currentTarget.value || null })}
    />
  );
}

/** It takes the same room whatever it says, so that the rows under it stay where they are. */
export function Total({ of, noun }: Readonly<{ of: { total: number | null; behind: boolean }; noun: string }>): VNode {
  return (
    <p class="list-total muted">
      {of.total === null ? `Matching ${noun}s` : counted(of.total, noun)}{' '}
      {of.behind && <span class="badge warn">catching up</span>}
    </p>
  );
}

export function Behind(): VNode {
  return <Note tone="warn">The index is catching up, so recent changes may be missing.</Note>;
}
