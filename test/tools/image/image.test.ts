import assert from 'node:assert/strict';
import jpeg from 'jpeg-js';
import type { Image } from '../../../src/core/messages.js';
import { whenDone } from '../../support/cleanup.js';
import { drawnPdf, pngOf } from '../../support/documents.js';
import { projectWith, type Project } from '../../support/project.js';
import { call, scriptedServer, type ScriptedServer } from '../../support/scripted-server.js';

const CHART = pngOf(40, 30);

async function withModel(
  files: Record<string, string | Uint8Array>,
  vision = true,
): Promise<{ project: Project; model: ScriptedServer }> {
  const model = await scriptedServer([call('read_file', { path: 'chart.png' }), 'Seen.']);
  whenDone(() => model.close());
  return { model, project: await projectWith(files, { settings: { models: [model.profile({ vision })] } }) };
}

/** 64 by 32 pixels, white on the left and black on the right, with this Exif orientation. */
function photo(orientation: number): Buffer {
  const pixels = new Uint8Array(64 * 32 * 4).map((_, at) => ((at >> 2) % 64 < 32 ? 255 : 0));
  const { data } = jpeg.encode({ width: 64, height: 32, data: pixels }, 90);
  const exif = Buffer.from(
    `ffe100224578696600004d4d002a000000080001011200030000000100${String(orientation).padStart(2, '0')}000000000000`,
    'hex',
  );
  return Buffer.concat([data.subarray(0, 2), exif, data.subarray(2)]);
}

async function shown(
  project: Project,
  path: string,
): Promise<{ width: number; height: number; data: Buffer }> {
  const { ok, text, images } = await project.run('image_view', { path });
  assert.ok(ok, text);
  return jpeg.decode(Buffer.from((images![0] as Image).data, 'base64'));
}

describe('images', () => {
  it('reach a model that can see, byte for byte', async () => {
    const { project, model } = await withModel({ 'chart.png': CHART });
    await project.chat.send({ text: 'What is in the chart?' });
    assert.ok(
      JSON.stringify(model.requests[1]!.body).includes(`data:image/png;base64,${CHART.toString('base64')}`),
    );
  });

  it('are kept from a model that cannot see, which is told so', async () => {
    const { project, model } = await withModel({ 'chart.png': CHART }, false);
    await project.chat.send({ text: 'What is in the chart?' });
    assert.match(model.requests[1]!.last, /cannot see images, so chart\.png \(PNG, 40 x 30\) was not shown/);
    assert.doesNotMatch(JSON.stringify(model.requests[1]!.body), /base64/);
  });

  it('are known by their content, not their name', async () => {
    const { project } = await withModel({ 'chart.jpg': CHART });
    assert.deepEqual((await project.run('image_info', { path: 'chart.jpg' })).data, {
      format: 'png',
      width: 40,
      height: 30,
      bytes: CHART.length,
    });
    assert.equal(
      ((await project.run('image_view', { path: 'chart.jpg' })).images![0] as Image).mediaType,
      'image/png',
    );
  });

  it('are turned upright', async () => {
    const { project } = await withModel({ 'right.jpg': photo(6), 'left.jpg': photo(8) });
    assert.match((await project.run('image_info', { path: 'right.jpg' })).text, /32 x 64/);
    const [right, left] = [await shown(project, 'right.jpg'), await shown(project, 'left.jpg')];
    const topIsWhite = ({ data }: typeof right): boolean => data[31 * 4]! > 128;
    assert.deepEqual([right.width, right.height, topIsWhite(right), topIsWhite(left)], [32, 64, true, false]);
  });

  it('are scaled down when a provider would refuse them', async () => {
    const { project } = await withModel({
      'wide.png': pngOf(9000, 90, (x) => (x < 4500 ? [255, 0, 0] : [0, 0, 255])),
    });
    const { width, height, data } = await shown(project, 'wide.png');
    assert.deepEqual([width, height, data[0]! > 200, data[1999 * 4 + 2]! > 200], [2000, 20, true, true]);
  });

  it('name the cause when they cannot be shown', async () => {
    const cases: Record<string, [string | Uint8Array, RegExp]> = {
      'empty.png': ['', /is empty/],
      'stub.png': [CHART.subarray(0, 12), /truncated/],
      'half.png': [CHART.subarray(0, -20), /truncated/],
      'half.jpg': [photo(1).subarray(0, -30), /truncated/],
      'page.png': ['<!DOCTYPE html><body><svg width="9" height="9"></svg>Not found', /HTML page/],
      'paper.png': [drawnPdf(''), /it is a PDF.*pdf_extract/],
      'logo.svg': [
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"></svg>',
        /is text.*read_file/,
      ],
    };
    const { project } = await withModel(
      Object.fromEntries(Object.entries(cases).map(([name, [content]]) => [name, content])),
    );
    for (const [path, [, cause]] of Object.entries(cases)) {
      const { ok, text, images } = await project.run('image_view', { path });
      assert.match(text, cause);
      assert.deepEqual([ok, images], [false, undefined]);
    }
  });
});
