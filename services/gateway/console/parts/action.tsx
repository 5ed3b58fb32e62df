import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Dialog, Field, isRepeatClick, openDialog, useCloseDialog } from './dialog';
import { toast } from './toast';
import { refresh } from './use-api';

export type Signed = Readonly<{ by: string; reason: string }>;

const NAME_KEY = 'name';

type ActionProps = Readonly<{
  label: string;
  /** Tells one row's button from the next, for a screen reader. */
  about?: string;
  primary?: boolean;
  /** The dialog that it opens. */
  children: ComponentChildren;
}>;

export function Action({ label, about, primary, children }: ActionProps): VNode {
  return (
    <button
      type="button"
      class={primary ? 'primary' : undefined}
      aria-label={about && `${label} ${about}`}
      aria-haspopup="dialog"
      onClick={(event) => isRepeatClick(event) || openDialog(children)}
    >
      {label}
    </button>
  );
}

type ActionDialogProps = Readonly<{
  title: string;
  confirm: string;
  danger?: boolean;
  /** Gives the sentence that confirms it. If it throws, the dialog stays as it was filled in, and shows why. */
  act(signed: Signed, fields: FormData): Promise<string>;
  /** What it will do, and any fields of its own. */
  children?: ComponentChildren;
}>;

/** Asks who and why, and acts once. */
export function ActionDialog({ act, children, ...dialog }: ActionDialogProps): VNode {
  const close = useCloseDialog();
  const [name] = useState(() => localStorage.getItem(NAME_KEY) ?? '');
  const [problem, setProblem] = useState<string | null>(null);
  const [busy, setBusy] = useState(false);
  // A second submit can come before the next render.
  const acting = useRef(false);
  const gone = useRef(false);
  useLayoutEffect(
    () => () => {
      gone.current = true;
    },
    [],
  );

  async function submit(fields: FormData): Promise<void> {
    if (acting.current) return;
    acting.current = true;
    setBusy(true);
    setProblem(null);
    const signed = { by: String(fields.get('by')).trim(), reason: String(fields.get('reason')).trim() };
    localStorage.setItem(NAME_KEY, signed.by);
    try {
      toast(await act(signed, fields));
      close();
    } catch (error) {
      const failure = `${dialog.confirm} failed: ${Object(error).message}.`;
      // A second Escape closes even a dialog that is busy.
      if (gone.current) toast(failure, 'bad');
      setProblem(failure);
      setBusy(false);
      acting.current = false;
    }
    void refresh();
  }

  return (
    <Dialog {...dialog} busy={busy} problem={problem} onSubmit={submit}>
      {children}
      <Field label="Your name" name="by" defaultValue={name} autocomplete="name" />
      <Field label="Reason" name="reason" />
    </Dialog>
  );
}
