import './dialog.css';
import { type ComponentChildren, type ComponentProps, createContext, type VNode } from 'preact';
import { useContext, useId, useLayoutEffect, useRef } from 'preact/hooks';
import { randomId } from './address';
import { Problem } from './layout';
import { Store, useStore } from './store';

type Open = Readonly<{ id: string; content: ComponentChildren; close(): void }>;

const open = new Store<readonly Open[]>([]);
const Closing = createContext(() => {});

/** Dialogs live above the page, so one stays open when the row that offered it goes. Resolves when it has closed. */
export function openDialog(content: ComponentChildren): Promise<void> {
  return new Promise((resolve) => {
    const id = randomId();
    const close = (): void => {
      open.set(open.value.filter((dialog) => dialog.id !== id));
      resolve();
    };
    open.set([...open.value, { id, content, close }]);
  });
}

export function useCloseDialog(): () => void {
  return useContext(Closing);
}

export function Dialogs(): VNode[] {
  return useStore(open).map(({ id, content, close }) => (
    <Closing.Provider key={id} value={close}>
      {content}
    </Closing.Provider>
  ));
}

/** The second click of a double click lands on whatever the first one put under the pointer. */
export function isRepeatClick(event: MouseEvent): boolean {
  return event.detail > 1;
}

type DialogProps = Readonly<{
  title: string;
  confirm: string;
  danger?: boolean;
  busy?: boolean;
  problem?: string | null;
  onSubmit(fields: FormData): void;
  children: ComponentChildren;
}>;

export function Dialog({ title, confirm, danger, busy = false, problem, onSubmit, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const close = useCloseDialog();
  useLayoutEffect(() => {
    const element = dialog.current;
    const opener = document.activeElement;
    element?.showModal();
    const fields = element?.querySelectorAll<HTMLInputElement>('input:required') ?? [];
    [...fields].find(({ value }) => !value)?.focus();
    return () => {
      element?.close();
      if (!opener?.isConnected) document.querySelector('main')?.focus({ preventScroll: true });
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onClose={close}
      onCancel={(event) => busy && event.preventDefault()}
      onMouseDown={(event) => event.target === dialog.current && event.preventDefault()}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(new FormData(event.currentTarget));
        }}
      >
        <h2 id={titleId}>{title}</h2>
        <div class="fields">{children}</div>
        {problem && <Problem>{problem}</Problem>}
        <div class="actions">
          <button type="button" aria-disabled={busy} onClick={(event) => busy || isRepeatClick(event) || close()}>
            Cancel
          </button>
          <button
            type="submit"
            class={danger ? 'danger' : 'primary'}
            aria-disabled={busy}
            onClick={(event) => isRepeatClick(event) && event.preventDefault()}
          >
            {confirm}
          </button>
        </div>
      </form>
    </dialog>
  );
}

type FieldProps = Readonly<{ label: string; name: string; hint?: string }> & ComponentProps<'input'>;

/** It must be filled in, unless `required` is false. */
export function Field({ label, hint, ...input }: FieldProps): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input id={id} required autocomplete="off" pattern=".*\S.*" aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type ChoiceProps = Readonly<{ label: string; options: readonly (readonly [value: string, text: string])[] }> &
  ComponentProps<'select'>;

export function Choice({ label, options, ...select }: ChoiceProps): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} {...select}>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

type TickProps = Readonly<{ label: string; name: string; required?: boolean }>;

export function Tick({ label, name, required }: TickProps): VNode {
  return (
    <label class="tick">
      <input type="checkbox" name={name} value="true" required={required} />
      {label}
    </label>
  );
}
