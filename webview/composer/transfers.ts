import { composerLimits, imageTypes } from '../../src/protocol/limits.js';
import type { Attachment } from '../../src/protocol/transcript.js';
import { formatCount } from '../format.js';
import { t } from '../l10n.js';
import type { Page } from '../state/page.js';

/** Takes what is pasted or dropped as attachments. False leaves it to the text box. */
export function attachTransfer(page: Page, transfer: DataTransfer): boolean {
  const uris = (transfer.getData('application/vnd.code.uri-list') || transfer.getData('text/uri-list'))
    .split(/\r?\n/)
    .filter((uri) => /^(?:file|vscode-remote):/.test(uri));
  const text = transfer.getData('text/plain');
  // Office programs put a picture of the copied text beside the text.
  const files = text && transfer.types.includes('text/html') ? [] : [...transfer.files];

  if (files.length > 0) for (const file of files) page.draft.attach(readFile(page, file));
  else if (uris.length > 0) page.draft.attach(page.request('attachUris', { uris }));
  else if (text.length > composerLimits.inlinePasteChars) page.draft.attach(longPaste(text));
  else return false;
  return true;
}

async function longPaste(text: string): Promise<Attachment> {
  if (text.length > composerLimits.pasteChars)
    throw new Error(
      t(
        'The paste is over {0} characters. Save it as a file and attach that.',
        formatCount(composerLimits.pasteChars),
      ),
    );
  return { kind: 'text', label: t('Pasted text ({0} characters)', formatCount(text.length)), text };
}

async function readFile(page: Page, file: File): Promise<Attachment> {
  const { name, size, type } = file;
  if (imageTypes.includes(type)) {
    if (size > composerLimits.imageBytes)
      throw new Error(
        t(
          '{0} is over the {1} MB that models accept for an image. Crop or shrink it.',
          name,
          composerLimits.imageBytes / 2 ** 20,
        ),
      );
    return { kind: 'image', label: name, mediaType: type, data: await toBase64(file) };
  }
  if (size > composerLimits.fileBytes)
    throw new Error(
      t(
        '{0} is over the {1} MB that can be pasted or dropped. Attach it with the Attach button.',
        name,
        composerLimits.fileBytes / 2 ** 20,
      ),
    );
  return page.request('storeFile', { name, base64: await toBase64(file) });
}

function toBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(',')[1] ?? '');
    reader.onerror = () =>
      reject(new Error(t('{0} could not be read. To attach a folder, type @ and its name.', file.name)));
    reader.readAsDataURL(file);
  });
}
