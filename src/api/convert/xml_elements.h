/*
 * The elements of an XML document.
 */
#ifndef BAYES_XML_ELEMENTS_H
#define BAYES_XML_ELEMENTS_H

#include "formats/exchange/formats.h"

extern Element *xml_elements(const char *content);

#endif
