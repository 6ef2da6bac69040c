#include <cmath>

#include "viewer.hpp"

#include <QDoubleSpinBox>
#include <QProcess>

#include "flo/compare.hpp"
#include "flo/io/data_file.hpp"
#include "flo/io/mesh_file.hpp"

namespace flo::test {
namespace {

constexpr int spot_vertices = 2930;

bool is_red(QRgb pixel) { return qRed(pixel) > qGreen(pixel) + 50 && qRed(pixel) > qBlue(pixel) + 50; }
bool is_green(QRgb pixel) { return qGreen(pixel) > qRed(pixel) + 40 && qGreen(pixel) > qBlue(pixel) + 20; }
bool is_blue(QRgb pixel) { return qBlue(pixel) > qRed(pixel) + 50; }

TEST_F(Viewer, OpensAMeshByDialogAndOrbitsPansAndZoomsIt) {
  start();
  EXPECT_EQ(covered(), 0);
  EXPECT_FALSE(part("run")->isEnabled());
  press({"Ctrl+O"});
  name_file(data("spot.obj"));
  const QImage first = picture();
  const double size = covered();
  EXPECT_GT(size, 0.15);
  drag({0, 0}, {140, 0});
  EXPECT_NE(picture(), first);
  drag({140, 0}, {0, 0}, Qt::RightButton);
  EXPECT_NEAR(covered(), size, 1e-3);
  drag({0, 0}, {400, 0}, Qt::MiddleButton);
  EXPECT_LT(covered(), 0.8 * size);
  press({"Ctrl+0"});
  EXPECT_EQ(picture(), first);
  QWheelEvent wheel(place({}), window_->mapToGlobal(place({})), {}, {0, -120}, {}, {}, Qt::NoScrollPhase,
                    false);
  QApplication::sendEvent(window_->windowHandle(), &wheel);
  EXPECT_NEAR(covered(), size / 1.44, 0.005);
}

TEST_F(Viewer, FlowsPlaysPausesAndScrubs) {
  start({data("spot.obj")});
  const QImage cow = picture();
  choose("device", "host");
  run("Flow");
  EXPECT_TRUE(says("status", "Converged") && says("status", "on host")) << text("status");
  ASSERT_GT(frame(), 5);
  EXPECT_NEAR(figure("energy"), 1, 0.01);
  EXPECT_NEAR(figure("distortion"), 1.13, 0.03);
  EXPECT_NE(picture(), cow);

  press({"Space"});
  EXPECT_LT(frame(), last_frame() / 2);
  wait_until([&] { return frame() >= 2; });
  click(part("play"));
  const int paused = frame();
  QTest::qWait(500);
  EXPECT_EQ(frame(), paused);
  EXPECT_LT(paused, last_frame());
  press({","});
  EXPECT_EQ(frame(), paused - 1);

  QTest::mouseClick(window_->windowHandle(), Qt::LeftButton, {},
                    place({5 - part("energy")->width() / 2, 0}, "energy"));
  settle();
  EXPECT_NEAR(figure("energy"), 10.6, 0.1);
  EXPECT_EQ(picture(), cow);
  const QPoint handle = place({5 - part("frame")->width() / 2, 0}, "frame");
  QTest::mousePress(window_->windowHandle(), Qt::LeftButton, {}, handle);
  QTest::mouseMove(window_->windowHandle(), place({}, "frame"));
  QTest::mouseRelease(window_->windowHandle(), Qt::LeftButton, {}, place({}, "frame"));
  EXPECT_NEAR(frame(), last_frame() / 2.0, 2);
}

TEST_F(Viewer, AnswersWhileAJobRunsAndCancelsIt) {
  start({data("spot.obj")});
  part("tau")->setProperty("value", 0.01);
  press({"Ctrl+R"});
  wait_until([&] { return last_frame() >= 2; });
  EXPECT_TRUE(says("status", "Running"));
  press({"Esc"});
  settle();
  EXPECT_TRUE(says("status", "Cancelled")) << text("status");
  EXPECT_GT(figure("energy"), 1.5);
  EXPECT_LT(figure("energy"), 10.5);

  press({"Ctrl+R"});
  press({"Ctrl+Z"});
  press({"Ctrl+Z"});
  QTest::qWait(300);
  EXPECT_EQ(last_frame(), 0);
}

TEST_F(Viewer, PaintedCurvatureBendsTheMeshDuringTheStrokeAndIsUndone) {
  start({data("spot.obj")});
  const QImage cow = picture();
  press({"2"});
  QTest::mousePress(window_->windowHandle(), Qt::LeftButton, {}, place({0, 30}));
  settle();
  EXPECT_EQ(last_frame(), 1);
  QTest::mouseRelease(window_->windowHandle(), Qt::LeftButton, {}, place({0, 30}));
  press({"1"});
  EXPECT_GT(share(is_red), 0.001);
  EXPECT_GT(moved(data("spot.obj"), save_as("bulged.obj")), spot_vertices / 2);
  const QImage bulged = picture();
  press({"Ctrl+Z"});
  settle();
  EXPECT_EQ(picture(), cow);
  press({"Ctrl+Shift+Z"});
  settle();
  EXPECT_EQ(picture(), bulged);
  click(part("keep"));
  settle();
  EXPECT_EQ(share(is_red), 0);
  EXPECT_NE(picture(), cow);
}

TEST_F(Viewer, MinimizesAtTheChosenVolume) {
  start({data("spot.obj")});
  part<QDoubleSpinBox>("volume")->setValue(0.8);
  run("Minimize");
  const io::Mesh result = io::read(save_as("cell.obj").toStdString());
  EXPECT_NEAR(compare(result.positions, result.positions, result.triangles).energy, 1.38, 0.03);
}

TEST_F(Viewer, PinsStayAndOnlyTheRegionMoves) {
  start({data("spot.obj")});
  choose("job", "Fair");
  press({"4"});
  drag({-30, 30}, {30, 30});
  EXPECT_TRUE(is_green(color_at({0, 30}).rgb()));
  const int pinned = spot_vertices - moved(data("spot.obj"), save_as("pinned.obj"));
  EXPECT_GT(pinned, 10);
  EXPECT_LT(pinned, 400);
  press({"Ctrl+Z"});
  settle();
  press({"5"});
  drag({-30, 30}, {30, 30});
  EXPECT_EQ(moved(data("spot.obj"), save_as("region.obj")), pinned);

  press({"Ctrl+Z"});
  settle();
  click(part("live"));
  press({"4"});
  drag({0, 30}, {0, 30});
  EXPECT_GT(share(is_green), 0.001);
  drag({0, 30}, {0, 30}, Qt::LeftButton, Qt::ShiftModifier);
  EXPECT_EQ(share(is_green), 0);
  EXPECT_EQ(last_frame(), 0);
}

TEST_F(Viewer, SavesASphereWithTheFilesOtherData) {
  start({data("spot_quadrangulated.obj")});
  run("Sphere");
  const QString saved = save_as("round.obj");
  for (const QByteArray& line : lines(saved, "v ")) {
    const QList<QByteArray> words = line.split(' ');
    ASSERT_NEAR(std::hypot(words[1].toDouble(), words[2].toDouble(), words[3].toDouble()), 1, 1e-9);
  }
  EXPECT_TRUE(lines(saved, "vt ") == lines(data("spot_quadrangulated.obj"), "vt "));
  EXPECT_TRUE(lines(saved, "f ") == lines(data("spot_quadrangulated.obj"), "f "));
  press({","});
  press({"Ctrl+S"});
  settle();
  EXPECT_EQ(moved(data("spot_quadrangulated.obj"), saved), 0);
  press({"Ctrl+Q"});
  EXPECT_FALSE(window_->isVisible());
}

TEST_F(Viewer, ColoursByEachMeasureAndByADroppedTexture) {
  start();
  drop(data("spot.obj"));
  EXPECT_FALSE(part("legend")->isVisible());
  choose("color", "Curvature");
  settle();
  EXPECT_TRUE(part("legend")->isVisible());
  EXPECT_GT(share(is_red), 0.01);
  choose("color", "Checker");
  settle();
  EXPECT_NEAR(share(is_blue) / covered(), 0.45, 0.1);
  choose("color", "Distortion");
  settle();
  EXPECT_EQ(share(is_red), 0);
  run("Sphere");
  EXPECT_GT(share(is_red), 1e-4);

  QImage halves(8, 8, QImage::Format_RGB32);
  halves.fill(Qt::blue);
  std::fill_n(reinterpret_cast<QRgb*>(halves.bits()), 32, qRgb(255, 0, 0));
  ASSERT_TRUE(halves.save(folder_.filePath("halves.png")));
  drop(put("square.obj",
           "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"));
  answer(QMessageBox::Discard);
  drop(folder_.filePath("halves.png"));
  EXPECT_TRUE(is_red(color_at({0, -80}).rgb()));
  EXPECT_TRUE(is_blue(color_at({0, 80}).rgb()));
}

TEST_F(Viewer, ShowsDroppedValuesWithAScaleAndLabelsInTheirOwnColours) {
  start({put("square.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")});
  drop(put("heights.txt", "-1\n-1\n1\n1\n"));
  EXPECT_TRUE(part("legend")->isVisible());
  EXPECT_GT(qRed(color_at({0, -80}).rgb()), qBlue(color_at({0, -80}).rgb()));
  const QString atlas = folder_.filePath("lh.a.annot");
  io::write_data(atlas.toStdString(), {{3, 3, 3, 3}, 1, true, {{3, "sea", {0, 0, 1, 1}}}});
  drop(atlas);
  EXPECT_FALSE(part("legend")->isVisible());
  EXPECT_TRUE(is_blue(color_at({0, -80}).rgb()));
}

TEST_F(Viewer, ErrorsAppearAsPlainTextAndLeaveTheMesh) {
  start({put("<b>sheet[*].obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")});
  EXPECT_EQ(window_->windowHandle()->title().toStdString(), "<b>sheet[*].obj - flo");
  const double size = covered();
  drop(put("<i>bad.obj", "v 0 0 0\nv 1,5 0 0\n"));
  EXPECT_TRUE(part("message")->isVisible());
  EXPECT_TRUE(says("message", "<i>bad.obj: line 2")) << text("message");
  EXPECT_EQ(part<QLabel>("message")->textFormat(), Qt::PlainText);
  run("Sphere");
  EXPECT_TRUE(says("message", "Error") && !says("message", "bad.obj")) << text("message");
  run("Spin");
  EXPECT_TRUE(says("message", "paint some")) << text("message");
  EXPECT_FALSE(QFile::exists(save_as("sheet.doc")));
  EXPECT_TRUE(says("message", "sheet.doc")) << text("message");
  EXPECT_EQ(covered(), size);
}

TEST_F(Viewer, UnsavedWorkIsNotLostByClosing) {
  start({data("spot.obj")});
  run("Fair");
  press({"Ctrl+Q"});
  answer(QMessageBox::Cancel);
  ASSERT_TRUE(window_->isVisible());
  window_->close();
  answer(QMessageBox::Save);
  name_file(folder_.filePath("cannot.doc"));
  ASSERT_TRUE(window_->isVisible());
  window_->close();
  answer(QMessageBox::Save);
  name_file(folder_.filePath("faired"));
  wait_until([&] { return !window_->isVisible(); });
  EXPECT_EQ(moved(data("spot.obj"), folder_.filePath("faired.obj")), spot_vertices);
}

TEST(ViewerProgram, SaysWhenThereIsNoDisplayOrNoOpenGl) {
  const auto complaint = [](QStringList environment) {
    QProcess process;
    process.start("env", environment << QApplication::applicationDirPath() + "/flo-viewer");
    EXPECT_TRUE(process.waitForFinished());
    EXPECT_EQ(process.exitCode(), 1);
    return process.readAllStandardError();
  };
  EXPECT_TRUE(complaint({"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="}).contains("no display"));
  EXPECT_TRUE(complaint({"QT_QPA_PLATFORM=minimal"}).contains("no OpenGL"));
}

}  // namespace
}  // namespace flo::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // Qt's file dialog would leave its history in the user's settings.
  const QTemporaryDir settings;
  qputenv("XDG_CONFIG_HOME", QFile::encodeName(settings.path()));
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  const QApplication application(argc, argv);
  return RUN_ALL_TESTS();
}
