#include "core/plot/canvas.h"

#include <string.h>

enum { ELLIPSIS = 0x2026 };

/* The start of the text that fits the room, whose width is taken from it. */
static size_t fitting_length(const Canvas *canvas, const char *text, Font font, double *room) {
  size_t length = 0;
  while (text[length]) {
    Character character = character_at(text + length);
    double advance = canvas->backend->advance(character.code, font);
    if (advance > *room) break;
    *room -= advance;
    length += character.length;
  }
  return length;
}

double canvas_measure(const Canvas *canvas, const char *text, Font font) {
  enum { AMPLE_ROOM = 1 << 20 };
  double room = AMPLE_ROOM;
  fitting_length(canvas, text, font, &room);
  return AMPLE_ROOM - room;
}

const char *canvas_shorten(const Canvas *canvas, const char *text, Font font, double room) {
  double excess = canvas_measure(canvas, text, font) - room;
  if (excess <= 1e-6) return text;
  double ellipsis = canvas->backend->advance(ELLIPSIS, font);
  double half = room / 2;
  size_t start = fitting_length(canvas, text, font, &half);
  const char *end = text + start;
  for (excess += ellipsis; *end;) {
    Character character = character_at(end);
    if (excess <= 0 && character_columns(character.code) > 0) break;
    excess -= canvas->backend->advance(character.code, font);
    end += character.length;
  }
  return text_format(canvas->run, "%.*s…%s", (int)start, text, end);
}

double canvas_paragraph(Canvas *canvas, Spot spot, Font font, const char *text) {
  while (*text) {
    double room = canvas->width - canvas->backend->margin - spot.x;
    size_t length = fitting_length(canvas, text, font, &room);
    size_t word_end = length;
    while (word_end > 0 && text[word_end] && text[word_end] != ' ') word_end--;
    if (word_end > 0) length = word_end;
    canvas->backend->text(canvas, spot, ANCHOR_START, font,
                          text_format(canvas->run, "%.*s", (int)length, text));
    text += length + strspn(text + length, " ");
    spot.y += canvas->backend->line;
  }
  return spot.y;
}
