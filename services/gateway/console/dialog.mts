import { el, withAttributes } from './dom.mjs';

type Field = Readonly<{ name: string; label: string; type?: string; pattern?: string }>;
type Question = Readonly<{ title: string; text: string; fields: readonly Field[]; confirm: string }>;

const TOAST_MS = 6000;

/** Gives the trimmed fields by name, or null if the person backs out. */
export function ask({ title, text, fields, confirm }: Question): Promise<Record<string, string> | null> {
  const inputs = fields.map(({ label, ...attributes }) => ({
    label,
    input: withAttributes(el('input'), { required: '', autocomplete: 'off', pattern: '.*\\S.*', ...attributes }),
  }));
  const cancel = withAttributes(el('button', '', 'Cancel'), { type: 'button' });
  const form = el(
    'form',
    '',
    el('h2', '', title),
    el('p', 'muted', text),
    inputs.map(({ label, input }) => el('label', '', label, input)),
    el('div', 'actions', cancel, withAttributes(el('button', 'primary', confirm), { value: 'yes' })),
  );
  const dialog = withAttributes(el('dialog', '', withAttributes(form, { method: 'dialog' })), { 'aria-label': title });
  cancel.onclick = () => dialog.close();
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      const values = Object.fromEntries(inputs.map(({ input }) => [input.name, input.value.trim()]));
      resolve(dialog.returnValue === 'yes' ? values : null);
    };
  });
}

export function toast(text: string, tone: 'good' | 'bad'): void {
  const note = withAttributes(el('div', `toast ${tone}`, text), { role: 'status' });
  document.querySelector('.toast')?.remove();
  document.body.append(note);
  setTimeout(() => note.remove(), TOAST_MS);
}
