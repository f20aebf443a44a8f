package redact

import "strings"

// This file finds values whose name stands apart from them: above their column, or in the question that they answer.

// Answer masks each line of an answer that is a secret and nothing else. The question, which may be empty, can say what
// was asked for. The rest is left to [Redactor.Text].
func Answer(question, answer string) string {
	class := classOfLabel(question)
	var spans []span
	offset := 0
	for line := range strings.Lines(answer) {
		at := bareValue(answer, span{offset, offset + len(line)})
		if value := answer[at.start:at.end]; isLabelledSecret(class, value) || len(line) == len(answer) && isLoneKey(value) {
			spans = append(spans, at)
		}
		offset += len(line)
	}
	return mask(answer, spans)
}

func isLoneKey(value string) bool {
	return skip(value, 0, isAlphanumeric) == len(value) && isUnmistakable(value)
}

// tableSecrets reads tables in Markdown, in CSV and as database clients print them.
func tableSecrets(text string) (spans []span) {
	const longestHeading = 300
	var columns []nameClass
	separator, offset := "", 0
	for line := range strings.Lines(text) {
		if columns != nil && strings.Count(line, separator) == len(columns)-1 {
			start := offset
			for i, cell := range strings.Split(line, separator) {
				if at := bareValue(text, span{start, start + len(cell)}); isLabelledSecret(columns[i], text[at.start:at.end]) {
					spans = append(spans, at)
				}
				start += len(cell) + 1
			}
		} else if isRule := len(line) > 3 && strings.Trim(line, "-+|: \r\n") == ""; !isRule {
			columns = nil
			if at := strings.IndexAny(line, "|,;\t"); at >= 0 && len(line) <= longestHeading {
				separator = line[at : at+1]
				columns = secretColumns(line, separator)
			}
		}
		offset += len(line)
	}
	return spans
}

// secretColumns returns the class of each column, or nil unless the line is a table's heading that names a secret.
func secretColumns(line, separator string) (columns []nameClass) {
	isInHeading := func(c byte) bool { return isAlphanumeric(c) || anyOf("_- *`\"|,;\t\r\n")(c) }
	if skip(line, 0, isInHeading) < len(line) {
		return nil
	}
	highest := notSecret
	for cell := range strings.SplitSeq(line, separator) {
		class := notSecret
		if name := strings.Trim(cell, " *`\"\r\n"); strings.Count(name, " ") > 2 {
			return nil
		} else if findHints(lowerASCII(name)) != nil {
			class = classOf(name)
		}
		columns, highest = append(columns, class), max(highest, class)
	}
	if highest < credential {
		return nil
	}
	return columns
}

// classOfLabel returns the highest class of the names in a text.
func classOfLabel(label string) (class nameClass) {
	for _, hint := range findHints(lowerASCII(label)) {
		start := hint
		for start > 0 && isInName(label[start-1]) {
			start--
		}
		name := strings.TrimRight(label[start:skip(label, hint, isInName)], ".")
		class = max(class, inProse(classOf(name), label[:start], name))
	}
	for name, other := range otherScripts {
		if strings.Contains(label, name) {
			class = max(class, other)
		}
	}
	return class
}

// bareValue narrows a span to what stands inside its spaces and quotes.
func bareValue(text string, at span) span {
	const around = " \t\r\n\"'`"
	start := skip(text[:at.end], at.start, anyOf(around))
	return span{start, start + len(strings.TrimRight(text[start:at.end], around))}
}

func isLabelledSecret(class nameClass, value string) bool {
	if class < credential || value == "" || len(value) > longestElement || strings.Contains(value, " ") || !isLiteral(value) || isPath(value) || isExpression(value) {
		return false
	}
	return len(value) >= 16 && looksRandom(value) || class >= chosenSecret && isPairedPassword(value) && !isConstant(value)
}
